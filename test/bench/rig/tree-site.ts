import { existsSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { need } from "./needs.ts";
import { startNginx } from "./nginx.ts";
import type { Site } from "./records.ts";

const ECHO_MODULE = "/usr/lib/nginx/modules/ngx_http_echo_module.so";
const FILLER = "<p>A line of <em>ordinary</em> text, which brings the page to about two kilobytes.</p>".repeat(22);

export interface TreeShape {
  domains: number;
  pagesPerDomain: number;
  /** How many new pages a page links to. With 1, the site is a chain. */
  fanOut: number;
  delayMs?: number;
  /** How many addresses to pass over, which another site has. */
  skipped?: number;
}

export interface Arrival {
  host: string;
  isPage: boolean;
  arrivedAtMs: number;
}

export interface TreeSite extends Site {
  /** The requests since the last call, in order. The log has whole milliseconds. */
  takeLog(): Arrival[];
}

/** Numbered pages of 2 KB, each with a body of its own, which nginx makes up as they are asked for. */
export async function serveTree(shape: TreeShape): Promise<TreeSite> {
  const { domains, skipped, pagesPerDomain, delayMs = 0 } = shape;
  need("libnginx-mod-http-echo", () => existsSync(ECHO_MODULE));
  const html = `<!doctype html><title>Page $page</title><a href=/0>Home</a><h2>$server_addr</h2>${FILLER}$links`;
  const { dir, origins, close } = await startNginx({
    domains,
    skipped,
    main: `load_module ${ECHO_MODULE};`,
    http: `log_format arrivals "$server_addr $status $msec $request_time";
      map_hash_max_size 262144; map_hash_bucket_size 256;
      map $uri $links { ${linksByPath(shape).join("\n")} }`,
    server: `access_log arrivals.log arrivals;
      location / { return 404; }
      location ~ ^/(?<page>\\d+)$ { ${delayMs > 0 ? `echo_sleep ${delayMs / 1000};` : ""} echo "${html}"; }`,
  });
  const known = new Set(origins);
  return {
    startUrls: origins.map((origin) => `${origin}/0`),
    pages: domains * pagesPerDomain,
    recordOf(url) {
      const { origin, hostname, pathname } = new URL(url);
      const page = Number(pathname.slice(1));
      return known.has(origin) && page < pagesPerDomain
        ? { url, title: `Page ${page}`, sections: [hostname] }
        : undefined;
    },
    takeLog: () => takeLog(join(dir, "arrivals.log")),
    close,
  };
}

/** The rate over the middle half of a crawl's pages, which leaves out its start and its tail. */
export function steadyPagesPerSecond(log: Arrival[]): number {
  const pages = log.filter(({ isPage }) => isPage);
  const quarter = Math.floor(pages.length / 4);
  const middle = pages.slice(quarter, pages.length - quarter);
  return 1000 / meanGapMs(middle);
}

export function meanGapMs(log: Arrival[]): number {
  return (Number(log.at(-1)?.arrivedAtMs) - Number(log[0]?.arrivedAtMs)) / (log.length - 1);
}

function linksByPath({ pagesPerDomain, fanOut }: TreeShape): string[] {
  return Array.from({ length: Math.ceil((pagesPerDomain - 1) / fanOut) }, (_, page) => {
    const children = Array.from({ length: fanOut }, (_, index) => page * fanOut + index + 1);
    const links = children.filter((child) => child < pagesPerDomain).map((child) => `<a href=/${child}>Next</a>`);
    return `/${page} "${links.join("")}";`;
  });
}

function takeLog(file: string): Arrival[] {
  const lines = readFileSync(file, "utf8").trimEnd().split("\n");
  truncateSync(file);
  const arrivals = lines.map((line) => {
    const [host = "", status, endedAt, seconds] = line.split(" ");
    return { host, isPage: status === "200", arrivedAtMs: Math.round(1000 * (Number(endedAt) - Number(seconds))) };
  });
  return arrivals.sort((a, b) => a.arrivedAtMs - b.arrivedAtMs);
}
