import { LRUCache } from "lru-cache";
import type { SourceSettings } from "../../handlers/source/settings.ts";
import { batched } from "../../ledger/db/batched.ts";
import type { Ledger } from "../../ledger/db/ledger.ts";
import { type StartHost, startHostsAt } from "../../ledger/domains/sites.ts";
import { hasUnmarkedRun } from "../../ledger/frontier/replay.ts";
import { findRun, getRun } from "../../ledger/runs/runs.ts";
import { isSameSite } from "../../model/credentials.ts";
import { bareHost, hasLiteralHost, Scope } from "../../model/scope.ts";
import { CAPS, type Cap } from "../../policy/fetch/attempt.ts";

const HOSTS_REMEMBERED = 10_000;

/** What a fetcher knows of a run: all of it fixed once the run's discovery is over. */
export class RunContext {
  readonly scope: Scope;
  readonly #startHosts = new LRUCache<string, StartHost[]>({ max: HOSTS_REMEMBERED });
  readonly #readStartHosts = batched(async (session, hosts: readonly string[]) => {
    const found = await startHostsAt(session, this.id, hosts);
    const byHost = new Map<string, StartHost[]>();
    for (const one of found) byHost.set(one.host, [...(byHost.get(one.host) ?? []), one]);
    return hosts.map((host) => byHost.get(host) ?? []);
  });

  private constructor(
    private readonly ledger: Ledger,
    readonly id: number,
    readonly settings: SourceSettings,
    readonly parserVersion: string,
    /** What cut the run that this one replays, so that the store lacks pages for a good reason. */
    readonly replayedCap: Cap | undefined,
    readonly replaysUnmarkedRun: boolean,
  ) {
    this.scope = new Scope(settings.scope);
  }

  get ignoresRobots(): boolean {
    return Boolean(this.settings.robots);
  }

  static async load(ledger: Ledger, id: number): Promise<RunContext> {
    const { settings, parserVersion, reuses } = await getRun(ledger, id);
    const [baseId] = reuses;
    const base = baseId === undefined ? undefined : await findRun(ledger, baseId);
    const cap = CAPS.find((limit) => base?.counts[`skipped.${limit}`]);
    return new RunContext(ledger, id, settings, parserVersion, cap, await hasUnmarkedRun(ledger, reuses));
  }

  /** Whether the source's own credentials belong at this URL. */
  async isStartSite(url: URL): Promise<boolean> {
    return (await this.#startHostsOf(url)).some(({ origin, moved }) => !moved && isSameSite(new URL(origin), url));
  }

  /** Whether the user wrote this very origin as a start URL or the login's, with `localhost` or a literal address as its host. */
  async isLiteralStart(url: URL, loginUrl?: string): Promise<boolean> {
    if (this.settings.guarded || !hasLiteralHost(url)) return false;
    if (loginUrl && new URL(loginUrl).origin === url.origin) return true;
    return (await this.#startHostsOf(url)).some(({ origin, moved }) => !moved && origin === url.origin);
  }

  async hasHostInScope(url: URL): Promise<boolean> {
    if (this.settings.scope.domains || this.#startHosts.get(bareHost(url))?.length) return true;
    // A start URL may have moved there since the last look.
    this.#startHosts.delete(bareHost(url));
    return (await this.#startHostsOf(url)).length > 0;
  }

  async #startHostsOf(url: URL): Promise<StartHost[]> {
    const host = bareHost(url);
    const startHosts = this.#startHosts.get(host) ?? (await this.#readStartHosts(this.ledger, host));
    this.#startHosts.set(host, startHosts);
    return startHosts;
  }
}
