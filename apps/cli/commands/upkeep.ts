import { createInterface } from "node:readline";
import type { Client, Output } from "../../../libs/client/api-client.ts";
import type { Pruned } from "../../../libs/control/retention/prune.ts";
import { CreelError, NotFoundError, UsageError } from "../../../libs/util/errors.ts";
import { printable } from "../../../libs/util/printable.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import type { Screen } from "../screen.ts";
import type { Session } from "../session.ts";
import { columns, figure, print, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

const SAY_PROGRESS_EVERY_MS = 5000;

interface PruneOptions extends JsonOption {
  keep?: number;
  olderThan?: string;
  grace?: string;
  dryRun?: boolean;
  unknown?: boolean;
}

function prunedText(pruned: Pruned, dryRun = false): string {
  const { runs, responses, bodies, segmentsRewritten, segmentsMarked, segmentsDeleted, notes } = pruned;
  const [drop, remove, are] = dryRun ? ["Would drop", "delete", "would be"] : ["Dropped", "deleted", "were"];
  const sentences = [
    `${drop} ${figure(runs)} run(s), ${figure(responses)} response(s) and ${figure(bodies)} body(ies), and ${remove} ${figure(segmentsDeleted)} segment(s).`,
    segmentsRewritten > 0 && `${figure(segmentsRewritten)} segment(s) ${are} rewritten with only what is still needed.`,
    segmentsMarked > segmentsDeleted &&
      `${figure(segmentsMarked)} segment(s) ${are} marked, for a prune after the grace period to delete.`,
  ];
  return [sentences.filter(Boolean).join(" "), ...notes].join("\n");
}

export async function prune(
  session: Session,
  argument: string | undefined,
  { json, ...retention }: PruneOptions,
): Promise<ExitStatus> {
  const source =
    argument === undefined ? undefined : (await session.runOf(await session.source(argument), undefined)).source;
  const pruned = await session.call("prune", { source, ...retention });
  await (json ? printJson(pruned) : print(prunedText(pruned, retention.dryRun)));
  return EXIT.ok;
}

async function confirmForgetting(name: string): Promise<void> {
  if (!process.stdin.isTTY)
    throw new UsageError(`This deletes all data of ${name} for good. With no terminal to ask at, give --yes`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const question = `Delete every record, release, run, schedule and stored page of ${printable(name)}? This cannot be undone. [y/N] `;
  // Ctrl-C and Ctrl-D end the question with no answer.
  const answer = await new Promise<string>((resolve) =>
    terminal.once("close", () => resolve("")).question(question, resolve),
  );
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new CreelError("Nothing was deleted");
}

export async function forget(
  session: Session,
  argument: string,
  { yes, json }: JsonOption & { yes?: boolean },
): Promise<ExitStatus> {
  const { name: source, entry } = await session.source(argument);
  if (!session.hasData) throw new NotFoundError(`There is no data of a source "${source}"`);
  if (!yes) await confirmForgetting(source);
  // A copy of a source's file must not stand for the data of the original.
  if (entry) await session.call("checkSourceFile", { source, file: entry.bundle.file });
  const forgotten = await session.call("forgetSource", { source });
  await (json ? printJson(forgotten) : print(`Forgot ${source}. ${prunedText(forgotten)}`));
  return EXIT.ok;
}

export async function adoptStore(session: Session, { json }: JsonOption): Promise<ExitStatus> {
  const outcome = await session.call("adoptStore", {});
  const text = outcome.adopted
    ? "The store now belongs to this ledger. Prune keeps the segments that it does not know."
    : "The store already belongs to this ledger.";
  await (json ? printJson(outcome) : print(text));
  return EXIT.ok;
}

/** Shows the progress on standard error: in place on a terminal, and otherwise in a line now and then. */
async function followDoctor(client: Client, screen: Screen, quick: boolean | undefined): Promise<Output<"doctor">> {
  let saidAt = performance.now();
  for await (const step of (await client.lines("watchDoctor", { quick })).items) {
    if ("checks" in step) return step;
    const text = `Checked ${figure(step.bodies.checked)} of ${figure(step.bodies.total)} bodies`;
    if (screen.isTerminal) screen.showPanel(text);
    else if (performance.now() - saidAt >= SAY_PROGRESS_EVERY_MS) {
      screen.say(text);
      saidAt = performance.now();
    }
  }
  throw new CreelError("The coordinator ended its checks with no verdict");
}

export async function doctor(session: Session, { quick, json }: JsonOption & { quick?: boolean }): Promise<ExitStatus> {
  const verdict = await session.ask((client) => followDoctor(client, session.screen, quick));
  session.screen.endPanel();
  await (json
    ? printJson(verdict)
    : print(columns(verdict.checks.map(({ passed, name, detail }) => [passed ? "ok" : "FAILED", name, detail]))));
  return verdict.passed ? EXIT.ok : EXIT.couldNotRun;
}
