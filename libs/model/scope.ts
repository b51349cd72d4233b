import { isIP } from "node:net";
import { type Pattern, UrlFilter } from "./patterns.ts";

export interface ScopeSettings {
  /** With none, the scope is the start URLs' hosts, which only the ledger knows. */
  domains?: string[];
  include?: Pattern[];
  exclude?: Pattern[];
}

export type OutOfScope = "scheme" | "domain" | "exclude" | "include";

/** The host as the default scope compares it. */
export function bareHost(url: URL): string {
  return url.hostname.replace(/^www\./, "");
}

export function isHttp(url: URL): boolean {
  return url.protocol === "https:" || url.protocol === "http:";
}

export class Scope {
  readonly #domains: readonly string[] | undefined;
  readonly #filter: UrlFilter;

  constructor(settings: ScopeSettings) {
    this.#domains = settings.domains;
    this.#filter = new UrlFilter(settings);
  }

  /** `include` is for the pages that a source wants, not for the sitemaps and start URLs that lead to them. */
  refusal(url: URL, { leadsToPages }: { leadsToPages: boolean }): OutOfScope | null {
    if (!isHttp(url)) return "scheme";
    const host = url.hostname;
    if (this.#domains?.every((domain) => domain !== "*" && host !== domain && !host.endsWith(`.${domain}`)))
      return "domain";
    if (this.#filter.excludes(url.href)) return "exclude";
    return leadsToPages || this.#filter.includes(url.href) ? null : "include";
  }
}

/** Whether a host says where it leads with no help from DNS. */
export function hasLiteralHost(url: URL): boolean {
  return url.hostname === "localhost" || isIP(url.hostname.replace(/^\[|\]$/g, "")) !== 0;
}
