/** Apps that run in the browser name their views in the fragment, as `#/orders`, `#!orders` or `#page=2`. */
import type { EngineChoice } from "./request.ts";

/** Pages use a bare `#/` or `#!` for dead links, and campaigns are tracked in fragments too. */
const ROUTE = /^#(?:(?:!\/?|\/)[^#/\s]|(?!utm_|xtor=)[\w-]+=)[^#]*/;

/** The fragment of a link or URL where it is a route, and else "". */
export function routeOf(href: string): string {
  const start = href.indexOf("#");
  return start < 0 ? "" : (ROUTE.exec(href.slice(start).trimEnd())?.[0] ?? "");
}

export function withoutFragment(url: string): string {
  const start = url.indexOf("#");
  return start < 0 ? url : url.slice(0, start);
}

/** Only a browser sees a route. To any other engine, all the routes of an app are one page. */
export function mayUseBrowser({ engine }: EngineChoice): boolean {
  return engine === "browser" || engine === "auto";
}
