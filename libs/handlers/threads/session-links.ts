import type { Page } from "../../extract/page/page.ts";
import { isPastCredentials } from "../../model/after-posts.ts";
import { mediaTypeOf } from "../../model/media-type.ts";
import type { RequestDetails } from "../../model/request.ts";
import { isLoginStep } from "../../model/session.ts";
import { MENTIONS_LOGOUT, namesLogout, saysLogOut } from "../../policy/session/addresses.ts";
import type { FoundIn } from "./links.ts";

/** The rules for the links of one page that is read while logged in, or while logging in. */
export class SessionLinks {
  #logouts: Set<string | null> | undefined;

  constructor(
    private readonly page: Page,
    private readonly details: RequestDetails,
  ) {}

  /** A POST is no link, and its author meant it. */
  logsOut(href: string, { method }: Pick<RequestDetails, "method">): boolean {
    const url = method === undefined || method === "HEAD" ? URL.parse(href) : null;
    if (!url?.protocol.startsWith("http")) return false;
    this.#logouts ??= this.#linksThatSayLogOut();
    return namesLogout(url) || this.#logouts.has(href);
  }

  /** A site shows such a link to those whom it has let in. */
  get offersLogout(): boolean {
    if (!this.#isHtml || !MENTIONS_LOGOUT.test(this.page.body)) return false;
    return this.page.links("a[href]").some((href) => this.logsOut(href, {}));
  }

  /** A login may go anywhere, but for the links from the page that it ends at to other sites. Undefined in the crawl. */
  foundIn(href: string, { method }: RequestDetails): FoundIn | undefined {
    if (!isLoginStep(this.details)) return undefined;
    const leavesSite = URL.parse(href)?.host !== new URL(this.page.url).host;
    return isPastCredentials(this.details) && this.#isHtml && !method && leavesSite ? "data" : "login";
  }

  get #isHtml(): boolean {
    return mediaTypeOf(this.page.headers).includes("html");
  }

  #linksThatSayLogOut(): Set<string | null> {
    const { page } = this;
    if (!this.#isHtml || !MENTIONS_LOGOUT.test(page.body)) return new Set();
    const urls = page.all("a[href]").flatMap((link) => (saysLogOut(link.text()) ? link.links() : []));
    // A script's `href="#"` would stand for the page itself.
    return new Set(urls.filter((url) => url !== page.resolve("")));
  }
}
