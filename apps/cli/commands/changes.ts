import { type Change, changedFields, type FeedChange } from "../../../libs/model/change.ts";
import { parseCursor } from "../../../libs/model/cursor.ts";
import { Unreachable, UsageError } from "../../../libs/util/errors.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import { shortTime } from "../listing.ts";
import type { Session } from "../session.ts";
import { checkKind, rejectUnknownRun, storedSource } from "../stored-source.ts";
import { figure, print, printJson, shorten } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

/** Under the minute for which proxies commonly let a request be silent. */
const WAIT_SECONDS = 30;

interface ChangeOptions extends JsonOption {
  since?: string;
  after?: string;
  limit?: number;
  follow?: boolean;
  kind?: string;
  format?: string;
  out?: string;
  gzip?: boolean;
  batch?: number;
}

function detailOf(change: Change): string {
  const { before, after } = change;
  if (!before || !after) return shorten(after ?? before);
  return changedFields(change)
    .map((field) => `${field}: ${shorten(before[field], 50)} → ${shorten(after[field], 50)}`)
    .join(", ");
}

function printChange(item: Change & Partial<FeedChange>, json: boolean | undefined): Promise<void> {
  if (json) return printJson(item);
  const { cursor, release, run, releasedAt = null, rollback } = item;
  const place = cursor
    ? `${cursor}  ${shortTime(releasedAt)}  release ${release}, ${rollback ? "back to " : ""}run ${run}  `
    : "";
  return print(`${place}${item.change.padEnd(7)}  ${item.kind} ${item.id}  ${detailOf(item)}`);
}

function read(session: Session, source: string, { since, after, limit, kind }: ChangeOptions, wait?: number) {
  return session
    .ask((client) => client.lines("exportChanges", { source, since, after, limit, kind, wait }))
    .catch((error) => (since === undefined ? Promise.reject(error) : rejectUnknownRun(source, error)));
}

async function list(session: Session, source: string, options: ChangeOptions): Promise<void> {
  let count = 0;
  for await (const item of (await read(session, source, options)).items) {
    count += 1;
    await printChange(item, options.json);
  }
  if (count === 0) session.screen.say("No record changed");
}

/** Ends with Ctrl-C, or once the reader of its output has gone. */
async function follow(session: Session, source: string, options: ChangeOptions): Promise<ExitStatus> {
  const interruption = session.catchInterrupts();
  const interrupted = new Promise<void>((resolve) => interruption.addEventListener("abort", () => resolve()));
  let { after } = options;
  const printNext = async (): Promise<void> => {
    const { headers, items } = await read(session, source, { ...options, after }, WAIT_SECONDS);
    try {
      for await (const item of items) {
        await printChange(item, options.json);
        after = item.cursor;
      }
      after = String(headers["creel-cursor"]);
    } catch (error) {
      // The next question goes on from the last line, or else says what is wrong.
      if (!(error instanceof Unreachable)) throw error;
    }
  };
  while (!interruption.aborted && !process.stdout.destroyed) await Promise.race([printNext(), interrupted]);
  return interruption.aborted ? EXIT.interrupted : EXIT.ok;
}

async function write(session: Session, source: string, options: ChangeOptions): Promise<void> {
  const { after, out, json } = options;
  const { exportChanges } = await import("../../../libs/delivery/export/export.ts");
  const { exportOptions } = await import("./records.ts");
  const { headers, items } = await read(session, source, options);
  const [release = null, cursor] = [headers["creel-release"]?.toString(), headers["creel-cursor"]?.toString()];
  const manifest = await exportChanges(
    { source, release, after, cursor, records: items },
    exportOptions(session, options),
  );
  if (!out || out === "-") return;
  session.screen.say(
    `Wrote ${figure(manifest.records)} change(s) to ${out}${cursor ? `. Go on with --after ${cursor}` : ""}`,
  );
  if (json) await printJson(manifest);
}

export async function changes(session: Session, argument: string, options: ChangeOptions): Promise<ExitStatus> {
  const { since, after, limit, format, out, gzip, batch } = options;
  const isExport = (format ?? out ?? gzip ?? batch) !== undefined;
  if (after !== undefined) parseCursor(after);
  if (after !== undefined && since !== undefined) throw new UsageError("Give --after or --since, not both");
  if (after === undefined && (options.follow || limit))
    throw new UsageError("--follow and --limit need --after. The cursor 0 is the beginning");
  if (options.follow && (isExport || limit))
    throw new UsageError("--follow prints lines without end, so it takes no file, format or limit");
  const stored = await storedSource(session, argument, options.follow);
  if (!stored) return EXIT.incomplete;
  if (stored.release) checkKind(stored, options.kind);
  if (options.follow) return follow(session, stored.name, options);
  await (isExport ? write : list)(session, stored.name, options);
  return EXIT.ok;
}
