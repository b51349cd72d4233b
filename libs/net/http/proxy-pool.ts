import querystring from "node:querystring";
import { LRUCache } from "lru-cache";
import { FetchFault } from "../engine.ts";
import { basicAuthorization, type Endpoint, endpointOf } from "./message.ts";

const FIRST_COOLDOWN_MS = 2000;
const LONGEST_COOLDOWN_MS = 120_000;
const MAX_PROXIES = 10_000;
const SOCKS_PORT = 1080;
/** The protocol gives each of its texts one byte for the length. */
export const MAX_SOCKS_TEXT_BYTES = 255;

export class ProxyServer {
  readonly endpoint: Endpoint;
  /** With `socks5` Creel resolves the site's name, and with the others the proxy does. */
  readonly protocol: "http" | "socks5" | "socks5h";
  readonly username: string;
  readonly password: string;
  /** For the proxy's eyes alone. */
  readonly headers: Record<string, string>;
  lastUse = 0;
  coolsUntil = 0;
  #cooldownMs = 0;

  constructor(readonly url: string) {
    const parsed = URL.parse(url);
    // A path or a query is most likely the rest of a password, whose start would then be shown as the host.
    if (!parsed || !/^(https?|socks5h?):\/\/[^/?#]+\/?$/.test(parsed.href)) {
      throw new FetchFault(
        "invalid",
        "A proxy's URL, in proxy or in a variable such as HTTPS_PROXY, is not valid. Write it like " +
          "http://user:password@host:port, or with https://, socks5:// or socks5h://, and percent-encode any / ? or # in the password",
      );
    }
    this.protocol = parsed.protocol === "socks5:" ? "socks5" : parsed.protocol === "socks5h:" ? "socks5h" : "http";
    this.endpoint = endpointOf(parsed);
    this.username = querystring.unescape(parsed.username);
    this.password = querystring.unescape(parsed.password);
    if (this.protocol !== "http") {
      this.endpoint.port = Number(parsed.port || SOCKS_PORT);
      if ([this.username, this.password].some((text) => Buffer.byteLength(text) > MAX_SOCKS_TEXT_BYTES))
        throw new FetchFault(
          "invalid",
          `SOCKS5 takes a user name and a password of up to ${MAX_SOCKS_TEXT_BYTES} bytes`,
        );
    }
    const authorization = basicAuthorization(parsed);
    this.headers = authorization ? { "proxy-authorization": authorization } : {};
  }

  /** Whether it is handed the request itself, and not asked for a tunnel. */
  forwardsTo(target: Endpoint): boolean {
    return this.protocol === "http" && !target.secure;
  }

  /** Starts the proxy's cooldown, and gives the fault to throw. */
  failed(why: string): FetchFault {
    const now = performance.now();
    // Requests that fail together are one failure.
    if (now >= this.coolsUntil)
      this.#cooldownMs = Math.min(2 * this.#cooldownMs || FIRST_COOLDOWN_MS, LONGEST_COOLDOWN_MS);
    this.coolsUntil = now + this.#cooldownMs;
    return new FetchFault("proxy", `The proxy ${this.endpoint.host} ${why}`);
  }

  refusedCredentials(): FetchFault {
    return this.failed("answered 407: it wants another user name or password");
  }

  worked(): void {
    this.coolsUntil = 0;
    this.#cooldownMs = 0;
  }
}

/** Chooses among proxies. A proxy's health is shared by every list that names it. */
export class ProxyPool {
  readonly #byUrl = new LRUCache<string, ProxyServer>({ max: MAX_PROXIES, memoMethod: (url) => new ProxyServer(url) });
  #uses = 0;

  /**
   * The proxies for one request to try in turn: the healthy ones, longest unused first, and then the one whose cooldown
   * is nearest its end, so that no request fails without a try.
   */
  *candidates(urls: readonly string[]): Generator<ProxyServer> {
    const untried = new Set(urls.map((url) => this.#byUrl.memo(url)));
    while (untried.size > 0) {
      const now = performance.now();
      const healthy = [...untried].filter((proxy) => proxy.coolsUntil <= now);
      if (healthy.length === 0) return yield least([...untried], "coolsUntil");
      const proxy = least(healthy, "lastUse");
      proxy.lastUse = ++this.#uses;
      untried.delete(proxy);
      yield proxy;
    }
  }

  /** Calls `use` with one candidate after another, for as long as the fault is the proxy's and `mayGoOn`. */
  async tryEach<Result>(
    urls: readonly string[],
    use: (proxy: ProxyServer) => Promise<Result>,
    mayGoOn = (): boolean => true,
  ): Promise<Result> {
    let lastFault: unknown;
    for (const proxy of this.candidates(urls)) {
      try {
        return await use(proxy);
      } catch (error) {
        if (!(error instanceof FetchFault && error.kind === "proxy" && mayGoOn())) throw error;
        lastFault = error;
      }
    }
    throw lastFault;
  }
}

function least(proxies: ProxyServer[], field: "lastUse" | "coolsUntil"): ProxyServer {
  return proxies.reduce((best, proxy) => (proxy[field] < best[field] ? proxy : best));
}
