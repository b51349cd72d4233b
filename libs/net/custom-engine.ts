import { z } from "zod";
import type { CustomEngine, CustomResponse } from "../model/fetching-types.ts";
import { describeIssues } from "../util/validate.ts";
import { type Engine, FetchFault } from "./engine.ts";
import { type ForeignClient, ForeignEngine } from "./foreign-engine.ts";
import type { HttpEngine } from "./http-engine.ts";

function isBody(value: unknown): boolean {
  return typeof value === "string" || Symbol.asyncIterator in Object(value) || Symbol.iterator in Object(value);
}

const answer = z.object({
  status: z.int(),
  headers: z.record(z.string(), z.union([z.string(), z.array(z.string())], "expected text").optional(), {
    error: "expected a plain object, as Object.fromEntries(headers) gives",
  }),
  body: z
    .custom<CustomResponse["body"]>(isBody, "expected text, bytes or a stream")
    .nullish()
    .transform((body) => body ?? ""),
});

/** A source's types are not checked when it runs, and a `Headers` object would otherwise read as having none. */
function checked(given: unknown): CustomResponse {
  const { data, error } = answer.safeParse(given);
  if (error) throw new Error(`it gave no { status, headers, body }: ${describeIssues(error.issues)}`);
  return data;
}

/** A source's own engine, which is called only for a host that has passed the address guard. */
export function customEngine(name: string, custom: CustomEngine, http: HttpEngine): Engine {
  const { dialer, silenceTimeoutMs } = http;
  const client: ForeignClient = {
    async connect({ request: { url, body, trusted, proxies }, message: { method, headers }, target, signal }) {
      const [proxy] = http.proxies.candidates(proxies);
      if (proxy && !custom.supportsProxy) {
        throw new FetchFault(
          "invalid",
          `The ${name} engine would pass by the proxy ${proxy.endpoint.host}. Give it supportsProxy, or set proxy: false`,
        );
      }
      if (proxy) await dialer.hostBehind(proxy, target, trusted);
      const addresses = proxy ? [] : await dialer.allowedAddresses(target, trusted);
      if (body !== undefined) headers["content-length"] = String(Buffer.byteLength(body));
      return async () =>
        checked(await custom.fetch({ url, method, headers, body, addresses, proxy: proxy?.url, signal }));
    },
    async close() {},
  };
  return new ForeignEngine(name, client, silenceTimeoutMs);
}
