import {
  checkExportOptions,
  type ExportOptions,
  exportRecords,
  type Manifest,
} from "../../../libs/delivery/export/export.ts";
import type { ExportSubject } from "../../../libs/delivery/export/format.ts";
import { isReserved, type Use } from "../../../libs/model/usage.ts";
import { UsageError } from "../../../libs/util/errors.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import type { Session } from "../session.ts";
import { checkKind, rejectUnknownRun, storedSource } from "../stored-source.ts";
import { figure, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

const LONGEST_ASKED_URL = 6000;

interface RecordOptions extends JsonOption {
  kind?: string;
  format?: string;
  out?: string | undefined;
  latest?: boolean;
  gzip?: boolean;
  batch?: number;
  chunkSize?: number;
  since?: string;
  run?: string;
  omitReserved?: Use[];
}

export function exportOptions(
  { settings }: Session,
  { format, out, gzip, batch, chunkSize }: RecordOptions,
): ExportOptions {
  return { format, out, gzip, batchSize: batch, chunkSize, s3Endpoint: settings.CREEL_S3_ENDPOINT };
}

export function checkDestination(session: Session, options: RecordOptions): Promise<void> {
  return checkExportOptions(exportOptions(session, options));
}

export async function writeRecords(session: Session, source: string, options: RecordOptions): Promise<Manifest> {
  const { kind, latest, since, run, out, omitReserved = [] } = options;
  const { headers, items } = await session
    .ask((client) =>
      since === undefined
        ? client.lines("exportRecords", { source, kind, latest, run })
        : client.lines("exportRevisions", { source, kind, since }),
    )
    .catch((error) => ((since ?? run) === undefined ? Promise.reject(error) : rejectUnknownRun(source, error)));
  let [count, omitted] = [0, 0];
  async function* records() {
    for await (const record of items) {
      if (isReserved(record.provenance.usage, omitReserved)) {
        omitted += 1;
        // The reader may hold its earlier chunks, so it counts as removed.
        if (since !== undefined) yield { ...record, data: {} };
      } else {
        count += 1;
        yield record;
      }
    }
  }
  const openBody: ExportSubject["openBody"] = async (sha256, cited) => {
    // A server refuses a longer request line. The run and the time then have to tell the response.
    const url = cited && encodeURIComponent(cited.url).length <= LONGEST_ASKED_URL ? cited.url : undefined;
    const wanted = { sha256, url, run: cited?.run, fetchedAt: cited?.fetchedAt };
    const body = await session.ask((client) => client.open("getBody", wanted));
    const jsonIn = (name: string) => JSON.parse(Buffer.from(String(body.headers[name]), "base64url").toString());
    return {
      headers: jsonIn("creel-headers"),
      response: jsonIn("creel-response"),
      size: Number(body.headers["creel-size"]),
      body,
    };
  };
  const release = String(headers["creel-release"] ?? "") || null;
  const manifest = await exportRecords(
    { records: records(), openBody, source, release, cursor: headers["creel-cursor"]?.toString() },
    exportOptions(session, options),
  );
  if (out && out !== "-") session.screen.say(`Exported ${figure(count)} record(s) to ${out}`);
  if (omitted > 0) session.screen.say(`Left out ${figure(omitted)} record(s) whose use is reserved`);
  return manifest;
}

export async function exportCommand(session: Session, argument: string, options: RecordOptions): Promise<ExitStatus> {
  if (options.since !== undefined && (options.format?.toLowerCase() !== "chunks" || options.latest))
    throw new UsageError(
      '--since needs --format chunks, without --latest. "creel changes --since" lists changed records',
    );
  if (options.run !== undefined && (options.latest || options.since !== undefined))
    throw new UsageError("--run names one release, so it goes with neither --latest nor --since");
  await checkDestination(session, options);
  const stored = await storedSource(session, argument, options.latest || options.run !== undefined);
  if (!stored) return EXIT.incomplete;
  const { kind, json, out } = options;
  checkKind(stored, kind);
  const manifest = await writeRecords(session, stored.name, options);
  if (json && out && out !== "-") await printJson(manifest);
  return EXIT.ok;
}
