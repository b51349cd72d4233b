import { DamagedError } from "../../backends/store/store.ts";
import type { Change } from "../../model/change.ts";
import { CreelError } from "../../util/errors.ts";
import { batchName, inBatches, isBatchOf } from "./batches.ts";
import { forTerminal, gzipped, toBytes } from "./bytes.ts";
import { changeFormat } from "./change-formats.ts";
import { Delivery } from "./delivery.ts";
import { addDownloads } from "./downloads.ts";
import { type Exportable, type Survey, surveyFields } from "./fields.ts";
import { refuseForeignDatabase } from "./foreign-database.ts";
import type { ExportInput, Format, FormatContext } from "./format.ts";
import { filesListedIn, MANIFEST_SUFFIX, type Manifest, Tally } from "./manifest.ts";
import { pour } from "./outlet.ts";
import {
  chooseFormat,
  type DownloadsPlan,
  type ExportOptions,
  type FilePlan,
  type OutletPlan,
  type Plan,
  planExport,
} from "./plan.ts";

export type { ExportInput, ExportOptions, Manifest };

/** Rejects with a UsageError where an export with these options could not be written. */
export async function checkExportOptions(options: ExportOptions): Promise<void> {
  const plan = await planExport(options);
  try {
    if (plan.to === "file") await refuseForeignDatabases(plan, [plan.batchSize ? batchName(plan.name, 1) : plan.name]);
  } finally {
    if (plan.to !== "outlet") await plan.folder.close();
  }
}

async function refuseForeignDatabases({ folder, name }: FilePlan<never>, replaced: string[]): Promise<void> {
  const earlier = filesListedIn(await folder.readText(name + MANIFEST_SUFFIX));
  for (const file of replaced) await refuseForeignDatabase(folder, file, earlier.get(file));
}

/** Writes the records out. If they or their bodies cannot be read to the end, no file is replaced. */
export async function exportRecords(input: ExportInput, options: ExportOptions): Promise<Manifest> {
  const plan = await planExport(options);
  const tally = tallyOf(input, plan);
  try {
    if (plan.to === "outlet") return await exportToOutlet(input, plan, tally);
    return plan.to === "file" ? await exportToFiles(input, plan, tally) : await exportDownloads(input, plan, tally);
  } catch (error) {
    if (!(error instanceof DamagedError)) throw error;
    throw new CreelError(`${error.message}, so the export was stopped. "creel doctor" checks the whole store.`);
  }
}

/** As `exportRecords`, in a format that can hold changes. */
export async function exportChanges(input: ChangesInput, options: ExportOptions): Promise<Manifest> {
  const format = await changeFormat(chooseFormat(options.out ?? "-", options.format), input.after !== undefined);
  const plan = await planExport(options);
  if (plan.to === "downloads") throw new Error("Changes have no format for downloads");
  const whole = { ...input, openBody: noBody };
  return plan.to === "outlet"
    ? exportToOutlet(whole, { ...plan, format }, tallyOf(whole, plan))
    : exportToFiles(whole, { ...plan, format }, tallyOf(whole, plan));
}

export type ChangesInput = Omit<ExportInput<Change>, "openBody">;

export function noBody(): never {
  throw new Error("A change cites no body");
}

/** The bytes of one file, for a download. */
export async function* exportToStream<Row extends Exportable>(
  input: ExportInput<Row>,
  format: Format<Row>,
): AsyncGenerator<Buffer> {
  await using survey = await surveyFor(format, input.records);
  yield* toBytes(format.write(survey.records, contextOf(input, survey)));
}

function tallyOf({ source, release, cursor, after }: ExportInput<unknown>, { formatName, gzip }: Plan): Tally {
  return new Tally({ source, release, after, cursor, format: formatName, gzip });
}

async function exportToOutlet<Row extends Exportable>(
  input: ExportInput<Row>,
  plan: OutletPlan<Row>,
  tally: Tally,
): Promise<Manifest> {
  await using survey = await surveyFor(plan.format, input.records);
  const content = encode(plan, tally.records(survey.records), contextOf(input, survey));
  await pour(tally.file({ name: "-" }, content), plan.outlet);
  return tally.manifest();
}

async function exportToFiles<Row extends Exportable>(
  input: ExportInput<Row>,
  plan: FilePlan<Row>,
  tally: Tally,
): Promise<Manifest> {
  await using delivery = new Delivery(plan.folder, plan.name + MANIFEST_SUFFIX);
  await using survey = await surveyFor(plan.format, input.records);
  const names = new Set<string>();
  for await (const batch of inBatches(survey.records, plan.batchSize ?? Number.POSITIVE_INFINITY)) {
    const name = plan.batchSize ? batchName(plan.name, names.size + 1) : plan.name;
    names.add(name);
    await delivery.add(name, tally.file({ name }, encode(plan, tally.records(batch), contextOf(input, survey))));
  }
  const earlier = await delivery.earlierFiles();
  const stale = [...earlier.keys()].filter((name) => isBatchOf(plan.name, name) && !names.has(name));
  await refuseForeignDatabases(plan, [...names, ...stale]);
  input.signal?.throwIfAborted();
  return await delivery.commit(tally.manifest(), stale);
}

async function exportDownloads(input: ExportInput, { folder }: DownloadsPlan, tally: Tally): Promise<Manifest> {
  await using delivery = new Delivery(folder, MANIFEST_SUFFIX);
  await addDownloads(input, folder.directory, delivery, tally);
  input.signal?.throwIfAborted();
  return await delivery.commit(tally.manifest(), []);
}

async function surveyFor<Row extends Exportable>(
  format: Format<Row>,
  records: AsyncIterable<Row>,
): Promise<Survey<Row>> {
  return format.needsFields
    ? surveyFields(records)
    : { fields: new Map(), hasUsage: false, records, async [Symbol.asyncDispose]() {} };
}

function contextOf(input: ExportInput<unknown>, { fields, hasUsage }: Survey<unknown>): FormatContext {
  return {
    source: input.source,
    release: input.release,
    openBody: (sha256, cited) => input.openBody(sha256, cited),
    fields,
    hasUsage,
  };
}

function encode<Row>(
  plan: OutletPlan<Row> | FilePlan<Row>,
  records: AsyncIterable<Row>,
  context: FormatContext,
): AsyncIterable<Buffer> {
  const { format, gzip } = plan;
  if (gzip && format.writeGzipped) return toBytes(format.writeGzipped(records, context));
  const pieces = format.write(records, { ...context, chunkSize: plan.chunkSize });
  if (gzip) return gzipped(toBytes(pieces));
  return toBytes(plan.to === "outlet" && plan.outlet.isTerminal ? forTerminal(pieces) : pieces);
}
