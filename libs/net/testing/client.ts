import { onTestFinished } from "vitest";
import { parseNetworks } from "../address-guard.ts";
import type { BodyPlan, Engine, EngineRequest } from "../engine.ts";
import type { NameService } from "../http/name-service.ts";
import { HttpEngine, type HttpEngineOptions } from "../http-engine.ts";
import { IDENTITY } from "./certificates.ts";

export function namesFrom(addressesOf: NameService["addressesOf"]): NameService {
  return { addressesOf, close() {} };
}

/** An engine for the running test. It may reach 127.0.0.1, trusts the test servers, and knows only site.test. */
function httpEngine(options: Partial<HttpEngineOptions>): HttpEngine {
  return new HttpEngine({
    allowNetworks: parseNetworks("127.0.0.1"),
    ca: IDENTITY.cert,
    names: namesFrom(async (hostname) => (hostname === "site.test" ? ["127.0.0.1"] : [])),
    ...options,
  });
}

export function httpClient(options: Partial<HttpEngineOptions> = {}) {
  return clientOf(httpEngine(options));
}

/** A client of an engine that is built on the HTTP engine, or on its address guard. */
export function clientOver(build: (http: HttpEngine) => Engine) {
  return (options: Partial<HttpEngineOptions> = {}) => {
    const http = httpEngine(options);
    onTestFinished(() => http.close());
    return clientOf(build(http));
  };
}

type Options = Partial<EngineRequest> & { plan?: BodyPlan };

function clientOf(engine: Engine) {
  onTestFinished(() => engine.close());
  const fetch = (url: string, { plan = { keep: "whole", maxBytes: 32 << 20 }, ...options }: Options = {}) =>
    engine.fetch({
      url,
      method: "GET",
      headers: {},
      proxies: [],
      trusted: false,
      timeoutMs: 30_000,
      signal: new AbortController().signal,
      onSend() {},
      onHead: () => plan,
      ...options,
    });
  const text = async (url: string, options?: Options) => String((await fetch(url, options)).body);
  /** What the request is rejected with. */
  const fault = (url: string, options?: Options) =>
    fetch(url, options).then(
      ({ status }) => Promise.reject(new Error(`Expected a fault, but got status ${status}`)),
      (error: unknown) => error,
    );
  return { engine, fetch, text, fault };
}
