/** Puts calls on the audit list. The entry is written first, so that not even a crash leaves an action without one. */
import { type Act, finishEntry, recordCall } from "../../ledger/access/audit.ts";
import type { Caller } from "../../model/access.ts";
import type { Backends } from "../../pipeline/backends.ts";
import { messageOf } from "../../util/errors.ts";
import { isPlainObject, storableText } from "../../util/json.ts";
import { type Given, isInPath, sourceOfCall } from "./authorise.ts";
import type { Call } from "./call.ts";
import { ForbiddenError, statusOf } from "./problems.ts";

const LONGEST_TEXT = 300;
const MOST_ITEMS = 20;
const DEEPEST = 2;
/** What an answer may name. The first that it has is the one that the call made. */
const MADE = ["schedule", "backfill", "release", "run"];

export interface Attempt {
  name: string;
  call: Call;
  caller: Caller;
  given: Given;
}

type Auditor = Pick<Backends, "ledger" | "log">;

function isAudited({ method, audit }: Call): boolean {
  return method !== "GET" && audit !== false;
}

/** A password in a URL is left out. */
function shortText(text: string): string {
  const head = text.slice(0, LONGEST_TEXT * 10).replace(/(?<=:\/\/)[^\s/?#]*@/g, "");
  return storableText(head.length > LONGEST_TEXT ? `${head.slice(0, LONGEST_TEXT)}…` : head);
}

/** A request may hold a megabyte, and an entry is kept for good. */
export function abridged(value: unknown, depth = 0): unknown {
  if (typeof value === "string") return shortText(value);
  if (typeof value !== "object" || value === null) return value;
  if (depth === DEEPEST) return "…";
  const entries = Object.entries(value);
  const kept = entries.slice(0, MOST_ITEMS).map(([name, item]) => [shortText(name), abridged(item, depth + 1)]);
  if (entries.length > MOST_ITEMS) kept.push(["…", `${entries.length - MOST_ITEMS} more`]);
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}

/** `input` has the arguments in their normal form, where they have been validated. */
async function actOf({ ledger }: Auditor, { name, call, caller, given }: Attempt, input = given): Promise<Act> {
  const fields = Object.entries(given).filter(([field]) => field !== "source");
  const [named] = fields.find(([field]) => isInPath(call, field)) ?? [];
  const source = await sourceOfCall(ledger, call, given).catch(() => undefined);
  return {
    actor: caller.actor,
    action: name,
    source: source && shortText(source),
    subject: named && shortText(`${named} ${input[named]}`),
    details: abridged(Object.fromEntries(fields.filter(([field]) => field !== named))) as object,
  };
}

/** Rejects with `error`, once it is on the list if it is a refusal. */
export async function auditRefusal(auditor: Auditor, attempt: Attempt, error: unknown): Promise<never> {
  if (error instanceof ForbiddenError && isAudited(attempt.call)) {
    const act = { ...(await actOf(auditor, attempt)), note: shortText(error.message) };
    await recordCall(auditor.ledger, act, "refused").catch((fault) => auditor.log.trouble(fault));
  }
  throw error;
}

function endingOf({ audit, startsWork }: Call, asked: string | undefined, answer: unknown, isNew: boolean) {
  if (audit) return audit(answer as never);
  const kind = MADE.find((field) => isPlainObject(answer) && typeof answer[field] === "string");
  const made = kind && `${kind} ${(answer as Given)[kind]}`;
  if (!startsWork || !made || made === asked) return {};
  return asked
    ? { note: `${made} goes on with it` }
    : { subject: made, note: isNew ? undefined : "it existed already" };
}

export async function audited(
  auditor: Auditor,
  attempt: Attempt,
  input: Given,
  work: () => Promise<{ answer: unknown; isNew: boolean }>,
): ReturnType<typeof work> {
  if (!isAudited(attempt.call)) return work();
  const act = await actOf(auditor, attempt, input);
  const id = await recordCall(auditor.ledger, act, "unfinished");
  // What was done must be answered as done, even if the ledger fails just now.
  const finish = (ending: Parameters<typeof finishEntry>[2]) =>
    finishEntry(auditor.ledger, id, ending).catch((fault) => auditor.log.trouble(fault));
  try {
    const result = await work();
    await finish({ outcome: "done", ...endingOf(attempt.call, act.subject, result.answer, result.isNew) });
    return result;
  } catch (error) {
    await finish({ outcome: "failed", note: statusOf(error) ? shortText(messageOf(error)) : undefined });
    throw error;
  }
}
