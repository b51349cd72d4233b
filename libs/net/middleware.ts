import type { FetchRequest, FetchResponse, Middleware } from "../model/fetching-types.ts";
import { messageOf } from "../util/errors.ts";
import { tooLarge } from "./content-coding.ts";
import { beforeDeadline } from "./deadline.ts";
import { type Engine, type EngineRequest, FetchFault } from "./engine.ts";

function lowerCased(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), String(value)]));
}

/** `fixed` cannot be assigned to, so a middleware that tries learns of it. */
function withFixed<Fixed extends object, Open extends object>(fixed: Fixed, open: Open): Fixed & Open {
  const described = Object.getOwnPropertyDescriptors(Object.freeze(fixed));
  return Object.defineProperties(open, described) as Fixed & Open;
}

function callEach(request: EngineRequest, list: readonly Middleware[], call: (one: Middleware) => unknown) {
  return beforeDeadline(request, "The source's middleware", async () => {
    try {
      for (const one of list) await call(one);
    } catch (error) {
      throw new FetchFault("middleware", `The source's middleware failed: ${messageOf(error)}`);
    }
  });
}

/** Where a request goes and what status it gets stay as they are, since robots.txt and the buckets have judged those. */
export function withMiddleware(engine: Engine, list: readonly Middleware[]): Engine {
  return {
    name: engine.name,
    close: () => engine.close(),
    async fetch(request) {
      const { url, method, headers, body } = request;
      const sent: FetchRequest = withFixed({ url, method }, { headers: { ...headers }, body });
      await callEach(request, list, (one) => one.request?.(sent));
      const changed = { headers: lowerCased(sent.headers), body: sent.body };
      if (changed.headers.host !== headers.host) {
        throw new FetchFault("middleware", "The source's middleware may not change the host");
      }

      let maxBytes = 0;
      const response = await engine.fetch({
        ...request,
        ...changed,
        onHead(head) {
          const plan = request.onHead(head);
          if ("maxBytes" in plan) maxBytes = plan.maxBytes;
          return plan;
        },
      });
      const { status } = response;
      if (status >= 300 || !Buffer.isBuffer(response.body)) return response;
      const got: FetchResponse = withFixed({ status }, { headers: response.headers, body: response.body });
      await callEach(request, list.toReversed(), async (one) => {
        await one.response?.(got, sent);
        if (!Buffer.isBuffer(got.body)) got.body = Buffer.from(got.body);
      });
      if (got.body.length > maxBytes) throw tooLarge(maxBytes);
      // The body may have been changed in place.
      return { ...response, headers: lowerCased(got.headers), body: got.body, coded: undefined };
    },
  };
}
