/** What a thread does for a source's session: it tells a lapse and a refused login. */
import type { Page } from "../../extract/page/page.ts";
import { isPastCredentials } from "../../model/after-posts.ts";
import { mediaTypeOf } from "../../model/media-type.ts";
import { type Ending, failed, type RequestDetails } from "../../model/request.ts";
import { emptyResult, type PageResult } from "../../model/results.ts";
import { isLoginStep, isSessionStep, lapsed, NO_HANDLER } from "../../model/session.ts";
import { hasPasswordField } from "../../policy/release/traits.ts";
import { isAtLogin, namesLogin } from "../../policy/session/addresses.ts";
import type { LoadedSource } from "./loaded-source.ts";
import type { PageTask } from "./protocol.ts";
import { SessionLinks } from "./session-links.ts";

export function lapseOf({ session }: LoadedSource, details: RequestDetails, page: Page): Ending | null {
  if (!session || isLoginStep(details)) return null;
  const { status, headers } = page;
  if (!session.expired)
    return status === 401 && (session.login || session.cookies) ? lapsed("it gives HTTP 401") : null;
  // The rule is written for pages. A sitemap or a file is shown to it only where a page has come in its place.
  const isPage = status >= 400 || (page.bytes.length > 0 && /html|json|^$/.test(mediaTypeOf(headers)));
  return isPage && session.expired(page) ? lapsed(`session.expired is true of it (HTTP ${status})`) : null;
}

/** A check asks only whether its page has lapsed. */
export function needsHandler(details: RequestDetails): boolean {
  return !isSessionStep(details) || (isLoginStep(details) && details.handler !== NO_HANDLER);
}

/** A browser's page may still hold the form, out of sight. */
function showsFormAgain({ url, response }: PageTask, { bytes }: Page): boolean {
  const landed = new URL(response.url);
  return (
    response.engine !== "browser" && hasPasswordField(bytes) && (namesLogin(landed) || isAtLogin(landed, new URL(url)))
  );
}

/** A login's pages give no records, since a run may log in any number of times, or not at all. */
export function asLoginStep(result: PageResult, task: PageTask, page: Page, details: RequestDetails): PageResult {
  const { ending, links, records, rejections, counts } = result;
  if (!ending && links.length === 0 && isPastCredentials(details) && showsFormAgain(task, page))
    return emptyResult({ ...failed("login", "the site answers with its login form again"), stage: "parse" });
  const emitted = records.length + rejections.length;
  const isLetIn = !ending && isPastCredentials(details) && new SessionLinks(page, details).offersLogout;
  return {
    ...emptyResult(ending),
    links,
    counts: { ...counts, ...(emitted > 0 && { loginRecords: emitted }), ...(isLetIn && { logoutsOffered: 1 }) },
  };
}
