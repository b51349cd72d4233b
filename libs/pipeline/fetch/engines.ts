import { Mutex } from "async-mutex";
import { LRUCache } from "lru-cache";
import { loading } from "../../handlers/source/defining-file.ts";
import type { Definition } from "../../handlers/source/definition.ts";
import type { Catalog } from "../../handlers/threads/catalog.ts";
import { BUILT_IN_ENGINES } from "../../model/rendering.ts";
import { parseNetworks } from "../../net/address-guard.ts";
import { BrowserPool } from "../../net/browser/browser-pool.ts";
import { findChromium } from "../../net/browser/chromium.ts";
import { customEngine } from "../../net/custom-engine.ts";
import { type Engine, LackError } from "../../net/engine.ts";
import { HttpEngine } from "../../net/http-engine.ts";
import { withMiddleware } from "../../net/middleware.ts";
import { RequestSigner } from "../../net/signing/request-signer.ts";
import type { Settings } from "../../util/settings.ts";
import type { Log } from "../../util/telemetry/log.ts";
import type { Attempt } from "./attempt.ts";
import type { RunContext } from "./run-context.ts";

const VERSIONS_KEPT = 200;

/** The engines of one process. What no request asks for is never loaded. */
export class Engines {
  readonly http: HttpEngine;
  /** Null where this process renders nothing. */
  readonly browser: BrowserPool | null = null;
  /** What to install, where that is why. */
  readonly browserLack: string | undefined;
  readonly #signer: RequestSigner | null;
  readonly #transports = new Map<string, Promise<Engine>>();
  readonly #loading = new Mutex();
  readonly #code = new LRUCache<string, Definition, RunContext>({
    max: VERSIONS_KEPT,
    fetchMethod: (_key, _old, { context }) => this.#loadCode(context),
  });

  constructor(
    settings: Settings,
    log: Log,
    private readonly catalog: () => Promise<Catalog>,
    wantsBrowser = true,
  ) {
    this.#signer = RequestSigner.from(settings);
    this.http = new HttpEngine({ allowNetworks: parseNetworks(settings.CREEL_ALLOW_NETWORKS) });
    if (!wantsBrowser) return;
    const found = findChromium(settings.CREEL_CHROMIUM);
    const warn = (message: string): void => log.trouble(message);
    if ("path" in found) this.browser = new BrowserPool({ ...found, pages: settings.CREEL_BROWSER_PAGES, warn });
    else this.browserLack = found.lack;
  }

  /** What makes an attempt's exchanges. Throws a LackError where this process lacks it. */
  async of({ run, details, isRobots, claim }: Attempt): Promise<Engine> {
    const { transport, fetchesWithCode } = run.settings;
    const base = transport ? await this.#transport(transport.profile) : this.http;
    // No code of the source's comes between a site and its robots.txt.
    if (!fetchesWithCode || isRobots) return this.#signing(base);
    const { engines, middleware } = await this.#code.forceFetch(`${run.parserVersion} ${run.settings.name}`, {
      context: run,
    });
    const name = details.engine ?? "http";
    const isBuiltIn = BUILT_IN_ENGINES.includes(name) || claim.kind === "sitemap" || claim.kind === "feed";
    const own = isBuiltIn ? undefined : engines[name];
    const engine = this.#signing(own ? customEngine(name, own, this.http) : base);
    return middleware.length > 0 ? withMiddleware(engine, middleware) : engine;
  }

  async close(): Promise<void> {
    const transports = Array.from(this.#transports.values(), async (engine) => (await engine).close());
    await Promise.allSettled([this.http.close(), this.browser?.close(), ...transports]);
  }

  #signing(engine: Engine): Engine {
    return this.#signer?.signing(engine) ?? engine;
  }

  #transport(profile: string): Promise<Engine> {
    const engine =
      this.#transports.get(profile) ??
      import("../../net/transport/transport-engine.ts").then(async ({ loadTransport }) =>
        (await loadTransport(profile))(this.http),
      );
    this.#transports.set(profile, engine);
    return engine;
  }

  async #loadCode({ parserVersion, settings }: RunContext): Promise<Definition> {
    const entry = await (await this.catalog()).version(parserVersion, settings.name);
    if (!entry) {
      throw new LackError(
        "the source has middleware or engines, and a fetcher lacks this version of its code: set CREEL_SOURCES there too",
      );
    }
    const { loadSource } = await import("../../handlers/threads/loaded-source.ts");
    // This may be the thread of a user's own program, whose next call of `crawl` is meant.
    return this.#loading.runExclusive(() => loadSource(entry.bundle).finally(() => delete loading.onCrawl));
  }
}
