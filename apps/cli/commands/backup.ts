import { createReadStream } from "node:fs";
import { type BackupEnd, type BackupHead, BackupReader } from "../../../libs/control/backup/backup-file.ts";
import { CreelError, messageOf, NotFoundError, UsageError } from "../../../libs/util/errors.ts";
import { openDestination } from "../backup-destination.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import type { Screen } from "../screen.ts";
import type { Session } from "../session.ts";
import { figure, formatBytes, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

const SHOW_PROGRESS_EVERY_MS = 250;
const READ_BYTES = 1024 * 1024;

/** Passes the bytes on, and counts them on a terminal. `explain` words a failure to get them. */
async function* watched(screen: Screen, chunks: AsyncIterable<Uint8Array>, explain: (cause: string) => string) {
  let [bytes, shownAt] = [0, performance.now()];
  try {
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (performance.now() - shownAt > SHOW_PROGRESS_EVERY_MS) {
        screen.showPanel(`Copied ${formatBytes(bytes)}`);
        shownAt = performance.now();
      }
      yield chunk;
    }
  } catch (error) {
    throw new CreelError(explain(messageOf(error)));
  }
}

async function report(
  { screen }: Session,
  done: string,
  { takenAt, rows, segments, missingSegments, bytes }: BackupHead & BackupEnd & { bytes: number },
  json: boolean | undefined,
): Promise<ExitStatus> {
  screen.endPanel();
  if (json) await printJson({ takenAt, rows, segments, missingSegments, bytes });
  else
    screen.say(
      `${done}: ${figure(rows)} row(s) and ${figure(segments)} segment(s), ${formatBytes(bytes)}, as of ${takenAt}`,
    );
  if (missingSegments === 0) return EXIT.ok;
  screen.warn(
    {},
    `${figure(missingSegments)} segment(s) were missing from the store when it was backed up. "creel doctor" names them`,
  );
  return EXIT.incomplete;
}

export async function backup(session: Session, path: string, { json }: JsonOption): Promise<ExitStatus> {
  if (json && path === "-") throw new UsageError("With - the backup itself is the output, so leave out --json");
  if (!session.hasData) {
    throw new NotFoundError(
      `There is nothing to back up in ${session.settings.CREEL_DATA_DIR}. Set CREEL_DATA_DIR, or for a fleet CREEL_COORDINATOR_URL`,
    );
  }
  await using destination = await openDestination(path);
  const answer = await session.ask((client) => client.open("backUp", {}));
  const brokeOff = (cause: string) =>
    `The backup broke off (${cause}). The coordinator has stopped, or its log has the cause`;
  async function* written() {
    for await (const chunk of watched(session.screen, answer, brokeOff)) {
      await destination.write(chunk);
      yield chunk;
    }
  }
  // Read as a restore would read it, so that only a sound file is kept.
  const reader = new BackupReader(written(), "The coordinator's answer");
  const whole = { ...(await reader.head()), ...(await reader.finish()), bytes: reader.bytesRead };
  await destination.keep();
  return report(session, path === "-" ? "Backed up" : `Backed up to ${path}`, whole, json);
}

export async function restore(session: Session, path: string, { json }: JsonOption): Promise<ExitStatus> {
  const label = path === "-" ? "The standard input" : path;
  const input = path === "-" ? process.stdin : createReadStream(path, { highWaterMark: READ_BYTES });
  const reader = new BackupReader(
    watched(session.screen, input, (cause) => `Cannot read ${label} (${cause})`),
    label,
  );
  const head = await reader.head();
  const [{ openRestoreTarget }, { restore }] = await Promise.all([
    import("../../../libs/runtime/restore-target.ts"),
    import("../../../libs/control/backup/restore.ts"),
  ]);
  await using target = await openRestoreTarget(session.settings);
  const end = await restore(target, reader, head);
  return await report(session, `${target.label} is restored`, { ...head, ...end, bytes: reader.bytesRead }, json);
}
