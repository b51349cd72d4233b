/** Says which of a page's calls were refused, wherever that may be why the page lacks something. */
import type { RefusedCall } from "../../../model/rendering.ts";
import { skipped } from "../../../model/request.ts";
import { FetchFault } from "../../../net/engine.ts";
import type { Outgoing } from "../outgoing.ts";
import { PageEnded } from "./navigator.ts";

const MOST_KEPT = 10;
const MAX_URL_LENGTH = 300;

function shown({ url, cause, reason }: RefusedCall, outgoing: Outgoing): RefusedCall {
  const cut = (text: string): string => outgoing.conceal(outgoing.concealUrl(text)).slice(0, MAX_URL_LENGTH);
  return { url: cut(url), cause, reason: cut(reason.replace(`it goes on to ${url}: `, "")) };
}

function describe(call: RefusedCall, outgoing: Outgoing): string {
  const { url, reason } = shown(call, outgoing);
  return `its call to ${url} was not sent: ${reason}`;
}

export function refusedCallsHeader(refused: RefusedCall[], outgoing: Outgoing): string {
  const distinct = [...new Map(refused.map((call) => [call.url, call])).values()];
  return encodeURIComponent(JSON.stringify(distinct.slice(0, MOST_KEPT).map((call) => shown(call, outgoing))));
}

/** For a page that shows nothing, which is then not what the site has to say. What may pass is tried again. */
export function endIfLeftEmpty(refused: RefusedCall[], outgoing: Outgoing): void {
  const passing = refused.find(({ cause }) => cause === "refused" || cause === "rate");
  if (passing) throw new FetchFault("render", "The page is empty");
  const forbidden = refused.find(({ cause }) => cause === "robots");
  if (forbidden) throw new PageEnded(skipped("robots", `the page is empty, and ${describe(forbidden, outgoing)}`));
}

export function withRefusedCall(fault: FetchFault, [first]: RefusedCall[], outgoing: Outgoing): FetchFault {
  if (!first || (fault.kind !== "render" && fault.kind !== "timeout")) return fault;
  return new FetchFault(fault.kind, `${fault.message}, and ${describe(first, outgoing)}`);
}
