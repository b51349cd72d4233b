import { routeOf, withoutFragment } from "../../model/routes.ts";
import { outputEncoding, queryEncode } from "../../util/text/encode.ts";

/** A path with no dot segments and any query, neither in need of escaping, and then at most a fragment. Most links are such. */
const PLAIN_PATH = /^(?:\/?[\w~-][\w.~-]*\/?(?:(?<=\/)[\w~-][\w.~-]*\/?){0,32}|\/)(?:\?[\w.~%&=+,:;/-]*)?(?=#|$)/;
/** One that `URL` would leave as it is: a name in lower case with no Punycode, which cannot be taken for an address. */
const PLAIN_ORIGIN = /^https?:\/\/(?:(?!xn--)[a-z\d-]{1,63}\.){1,8}[a-z]{1,63}(?=\/)/;
const NON_ASCII = /[^\0-\x7f]+/g;

export function isHttp(url: string): boolean {
  return url.startsWith("https:") || url.startsWith("http:");
}

/** Resolves the URLs written in one document, as a browser does. */
export class UrlResolver {
  readonly base: string;
  readonly #encoding: string;
  readonly #keepsRoutes: boolean;
  /** The base up to its path, and up to the path's last slash. Null unless it is an http(s) URL. */
  readonly #prefixes: { root: string; directory: string } | null = null;

  constructor(base: string, encoding: string, keepsRoutes = false) {
    this.#keepsRoutes = keepsRoutes;
    this.base = base;
    this.#encoding = outputEncoding(encoding);
    const directory = URL.parse(".", base);
    if (directory && isHttp(directory.href)) {
      this.#prefixes = { root: directory.href.slice(0, -directory.pathname.length), directory: directory.href };
    }
  }

  /** The absolute URL, or null if there is none. */
  absolute(href: string): string | null {
    return URL.parse(this.#withEncodedQuery(href), this.base)?.href ?? null;
  }

  /** The absolute URL without its fragment, unless that is a route to keep. */
  target(href: string): string | null {
    const url = this.#document(href);
    return url !== null && this.#keepsRoutes ? url + routeOf(href) : url;
  }

  #document(href: string): string | null {
    if (this.#prefixes) {
      const { root, directory } = this.#prefixes;
      const origin = href.startsWith(root) && href[root.length] === "/" ? root : PLAIN_ORIGIN.exec(href)?.[0];
      const path = PLAIN_PATH.exec(origin ? href.slice(origin.length) : href)?.[0];
      if (path) return (path.startsWith("/") ? (origin ?? root) : directory) + path;
    }
    const url = this.absolute(href);
    return url === null ? null : withoutFragment(url);
  }

  /** `URL` always writes a query in UTF-8, but a browser writes it in the page's encoding, which the site expects. */
  #withEncodedQuery(href: string): string {
    if (this.#encoding === "UTF-8") return href;
    const start = href.indexOf("?");
    const end = withoutFragment(href).length;
    if (start === -1 || start > end || !isHttp(URL.parse(href, this.base)?.href ?? "")) return href;
    const encode = (run: string) => queryEncode(run, this.#encoding);
    return href.slice(0, start) + href.slice(start, end).replace(NON_ASCII, encode) + href.slice(end);
  }
}
