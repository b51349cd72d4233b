/** What a login's step adds to an exchange: its credentials are counted beforehand, and its tokens are taken out. */

import type { FetchOutcome } from "../../ledger/frontier/commit-fetches.ts";
import { noteAttempt, withdrawAttempt } from "../../ledger/sessions/login-attempts.ts";
import { keepTokens } from "../../ledger/sessions/sessions.ts";
import { isPastCredentials } from "../../model/after-posts.ts";
import { failed } from "../../model/request.ts";
import type { EngineResponse } from "../../net/engine.ts";
import { credentialsOf } from "../../policy/session/login-attempts.ts";
import { withTokensOf } from "../../policy/session/tokens.ts";
import { decodeText } from "../../util/text/decode.ts";
import type { Backends } from "../backends.ts";
import type { Attempt } from "./attempt.ts";
import type { Permit } from "./rate-limiter.ts";
import type { Prepared } from "./transmit.ts";

const WAIT_FOR_OTHER_RUNS_MS = 2000;

/** Takes the tokens out of a login's response before anything is stored. */
export async function takeTokens(
  { ledger }: Backends,
  { attempt, outgoing }: Pick<Prepared, "attempt" | "outgoing">,
  received: { url: string; response: Pick<EngineResponse, "status" | "headers" | "setCookies" | "body"> },
): Promise<void> {
  const { claim, run, details } = attempt;
  const { session } = claim.site;
  const { status, headers, setCookies, body } = received.response;
  if (!session || !run.settings.session || !isPastCredentials(details) || status >= 400) return;
  const text = Buffer.isBuffer(body) ? decodeText(body, headers["content-type"]).text : "";
  // A page in the browser may have got its cookie by any of its calls.
  const mayHaveCookie = setCookies.length > 0 || attempt.mayRender;
  const response = { origin: new URL(received.url).origin, headers, mayHaveCookie, text };
  const tokens = withTokensOf(response, run.settings.session, session.tokens);
  if (!tokens || tokens === session.tokens) return;
  await keepTokens(ledger, claim.run, claim, tokens);
  session.tokens = tokens;
  outgoing.learn(tokens.values);
}

function withheld(attempt: Attempt, answer: "no" | "wait"): FetchOutcome {
  const { claim, run } = attempt;
  if (answer === "wait") {
    const waiting = { waitMs: WAIT_FOR_OTHER_RUNS_MS, attempts: claim.attempts, reason: "other runs are logging in" };
    return attempt.outcome({ next: { state: "waiting", cause: "attempts", ...waiting } });
  }
  const mend = `Change them, or once they work in a browser, run "creel logout ${run.settings.name}". Put pages that the account may not see in scope.exclude`;
  const reason =
    "these credentials have been sent too often with no login to show for it, and sending them again could lock the account";
  return attempt.end(failed("attempts", `${reason}. ${mend}`));
}

/** Runs `send`, unless it would send credentials once too often. */
export async function countingAttempts<Sent>(
  { ledger, environmentOf }: Backends,
  attempt: Attempt,
  permit: Permit,
  send: (permit: Permit) => Promise<Sent>,
): Promise<Sent | { outcome: FetchOutcome }> {
  const source = attempt.run.settings.name;
  const credentials = attempt.claim.site.session && credentialsOf(attempt, environmentOf(source));
  if (!credentials) return send(permit);
  let noted: Awaited<ReturnType<typeof noteAttempt>> | undefined;
  try {
    noted = await noteAttempt(ledger, { source, run: attempt.claim.run, credentials });
  } finally {
    if (typeof noted !== "number") await permit.leave({ kind: "unused" });
  }
  if (typeof noted !== "number") return { outcome: withheld(attempt, noted) };
  let wasSent = false;
  const sent = (): void => {
    wasSent = true;
    permit.sent();
  };
  try {
    return await send({ ...permit, sent });
  } finally {
    if (!wasSent) await withdrawAttempt(ledger, noted);
  }
}
