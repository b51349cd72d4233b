import { EXIT, type ExitStatus } from "../exit-status.ts";
import type { Session } from "../session.ts";
import { columns, figure, print, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

interface PruneOptions extends JsonOption {
  keep?: number;
  olderThan?: string;
  grace?: string;
  dryRun?: boolean;
  unknown?: boolean;
}

export async function prune(
  session: Session,
  argument: string | undefined,
  { json, ...retention }: PruneOptions,
): Promise<ExitStatus> {
  const source =
    argument === undefined ? undefined : (await session.runOf(await session.source(argument), undefined)).source;
  const pruned = await session.call("prune", { source, ...retention });
  const { runs, responses, bodies, segmentsMarked, segmentsDeleted, notes } = pruned;
  const [drop, remove, are] = retention.dryRun ? ["Would drop", "delete", "would be"] : ["Dropped", "deleted", "were"];
  const dropped = `${drop} ${figure(runs)} run(s), ${figure(responses)} response(s) and ${figure(bodies)} body(ies), and ${remove} ${figure(segmentsDeleted)} segment(s).`;
  const waiting =
    segmentsMarked > segmentsDeleted
      ? ` ${figure(segmentsMarked)} segment(s) ${are} marked, for a prune after the grace period to delete.`
      : "";
  await (json ? printJson(pruned) : print([dropped + waiting, ...notes].join("\n")));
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

export async function doctor(session: Session, { quick, json }: JsonOption & { quick?: boolean }): Promise<ExitStatus> {
  const verdict = await session.call("doctor", { quick });
  await (json
    ? printJson(verdict)
    : print(columns(verdict.checks.map(({ passed, name, detail }) => [passed ? "ok" : "FAILED", name, detail]))));
  return verdict.passed ? EXIT.ok : EXIT.couldNotRun;
}
