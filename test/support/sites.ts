import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { type Site, serve } from "../site/serve.ts";
import { type ShopOptions, startShop } from "../site/shop.ts";

export interface Reply {
  status?: number;
  headers?: Record<string, string | string[]>;
  body?: string | Uint8Array;
}

export interface Visit {
  request: IncomingMessage;
  response: ServerResponse;
  body: string;
  /** How often this path has been asked for, counting now. */
  hits: number;
}

/** A string is an HTML page. A function that gives nothing has answered by itself. */
export type Route =
  string | Reply | ((visit: Visit) => string | Reply | undefined | Promise<string | Reply | undefined>);

export function linksTo(...hrefs: string[]): string {
  return `<title>links</title>${hrefs.map((href) => `<a href="${href}">link</a>`).join("")}`;
}

export function numbered(count: number, prefix = "/p/"): string[] {
  return Array.from({ length: count }, (_, index) => `${prefix}${index + 1}`);
}

export function redirect(location: string, status = 302, headers = {}): Reply {
  return { status, headers: { location, ...headers } };
}

export function pathsOf({ log }: Pick<Site, "log">): string[] {
  return log.map(({ path }) => path).filter((path) => path !== "/robots.txt");
}

export function gapsMs(log: Site["log"]): number[] {
  return log.slice(1).map((request, index) => request.arrivedAtMs - (log[index]?.arrivedAtMs ?? 0));
}

/** The sites of a test file. Each has a loopback address of its own, and so a budget of its own. */
export class Sites {
  readonly #open: { close(): Promise<void> }[] = [];
  #hosts = 0;

  newHost(): string {
    return `127.0.1.${++this.#hosts}`;
  }

  /** Routes are found by path with its query, then by path, then as `*`. They may be changed later. */
  async of(routes: Record<string, Route>, host = this.newHost()): Promise<Site> {
    const hitsOf = new Map<string, number>();
    const site = await serve(
      async (request, response) => {
        const url = request.url ?? "/";
        const hits = (hitsOf.get(url) ?? 0) + 1;
        hitsOf.set(url, hits);
        const route = routes[url] ??
          routes[url.replace(/\?.*/, "")] ??
          (url === "/robots.txt" ? undefined : routes["*"]) ?? { status: 404 };
        const answer =
          typeof route === "function" ? await route({ request, response, hits, body: await text(request) }) : route;
        if (answer === undefined) return;
        const { status = 200, headers = {}, body = "" } = typeof answer === "string" ? { body: answer } : answer;
        response.writeHead(status, { "content-type": "text/html", ...headers }).end(body);
      },
      { host },
    );
    this.#open.push(site);
    return site;
  }

  async shop(options: ShopOptions) {
    const shop = await startShop({ host: this.newHost(), ...options });
    this.#open.push(shop);
    return shop;
  }

  async close(): Promise<void> {
    await Promise.all(this.#open.splice(0).map((site) => site.close()));
  }
}
