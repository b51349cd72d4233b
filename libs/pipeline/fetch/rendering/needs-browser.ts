import { Page } from "../../../extract/page/page.ts";
import { mediaTypeOf } from "../../../model/media-type.ts";
import type { RequestDetails } from "../../../model/request.ts";
import { blockSign } from "../../../net/block-signs/block-signs.ts";
import { FetchFault } from "../../../net/engine.ts";
import { messageOf } from "../../../util/errors.ts";
import { encodingOf } from "../../../util/text/encoding.ts";
import type { Received } from "../transmit.ts";

const SCRIPTS = 'script:not([type]), script[type=module], script[type*="javascript"], script[type=""]';
const MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, [data-reactroot], [ng-app], main";
const PLACEHOLDER = /^$|^.{0,60}\b(loading|javascript|please wait)\b.{0,60}$/i;
/** About as much as a header and a footer hold. */
const FRAME_CHARACTERS = 200;

/** Whether a response is a page that a browser may be given. A block page never is, so no challenge is ever run. */
export function isRenderable({ response: { status, headers, body } }: Received): boolean {
  if (status >= 300 || status === 204 || !Buffer.isBuffer(body) || !mediaTypeOf(headers).includes("html")) return false;
  return blockSign({ status, headers, body }) === null;
}

/** A page with scripts, and nothing to read until they have run. */
function isScriptShell(page: Page): boolean {
  if (!/<script/i.test(page.body) || page.all(SCRIPTS).length === 0) return false;
  page.$("script, style, noscript, template").remove();
  const text = page.text("body") ?? "";
  if (PLACEHOLDER.test(text)) return page.all("body img, body a[href], body form").length === 0 || hasEmptyMount(page);
  return text.length < FRAME_CHARACTERS && hasEmptyMount(page);
}

/** A page that is little but a frame of its own origin. */
function isFrameShell(page: Page): boolean {
  if (!/<i?frame\s/i.test(page.body) || (page.text("body") ?? "").length >= FRAME_CHARACTERS) return false;
  const { origin } = new URL(page.url);
  return page
    .links('iframe[src]:not([hidden], [width="0"], [style*=none])')
    .some((url) => new URL(url).origin === origin);
}

function hasEmptyMount(page: Page): boolean {
  return page.texts(MOUNT_POINTS).some((text) => PLACEHOLDER.test(text));
}

export function needsBrowser(
  { engine, rendering }: RequestDetails,
  received: Received,
  chosenEncoding?: string,
): boolean {
  const { status, headers, body } = received.response;
  if (!isRenderable(received) || !Buffer.isBuffer(body)) return false;
  if (engine === "browser") return true;
  // Naming the encoding leaves a wrong one for the handler to fail on.
  const encoding = encodingOf(body, headers["content-type"], chosenEncoding);
  const page = new Page({ url: received.url, status, headers, fetchedAt: new Date(), bytes: body, encoding });
  try {
    return rendering?.waitFor ? page.all(rendering.waitFor).length === 0 : isFrameShell(page) || isScriptShell(page);
  } catch (error) {
    throw new FetchFault("invalid", `waitFor: ${messageOf(error)}`);
  }
}
