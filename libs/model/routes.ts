/** Apps that run in the browser name their views in the fragment, as `#/orders` or `#!orders`. */
import type { EngineChoice } from "./request.ts";

/** The fragment of a link or URL where it is a route, and else "". Pages use a bare `#/` or `#!` for dead links. */
export function routeOf(href: string): string {
  const start = href.indexOf("#");
  return start < 0 ? "" : (/^#(?:!\/?|\/)[^#/\s][^#]*/.exec(href.slice(start).trimEnd())?.[0] ?? "");
}

export function withoutFragment(url: string): string {
  const start = url.indexOf("#");
  return start < 0 ? url : url.slice(0, start);
}

/** Only a browser sees a route. To any other engine, all the routes of an app are one page. */
export function mayUseBrowser({ engine }: EngineChoice): boolean {
  return engine === "browser" || engine === "auto";
}
