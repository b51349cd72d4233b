import { DamagedError } from "../../backends/store/store.ts";
import type { ExportedRecord } from "../../model/exported-record.ts";
import { CreelError } from "../../util/errors.ts";
import { batchName, inBatches, isBatchOf } from "./batches.ts";
import { forTerminal, gzipped, toBytes } from "./bytes.ts";
import { Delivery } from "./delivery.ts";
import { addDownloads } from "./downloads.ts";
import { type Survey, surveyFields } from "./fields.ts";
import { refuseForeignDatabase } from "./foreign-database.ts";
import type { ExportInput, Format, FormatContext } from "./format.ts";
import { filesListedIn, MANIFEST_SUFFIX, type Manifest, Tally } from "./manifest.ts";
import { pour } from "./outlet.ts";
import { type DownloadsPlan, type ExportOptions, type FilePlan, type OutletPlan, planExport } from "./plan.ts";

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

async function refuseForeignDatabases({ folder, name }: FilePlan, replaced: string[]): Promise<void> {
  const earlier = filesListedIn(await folder.readText(name + MANIFEST_SUFFIX));
  for (const file of replaced) await refuseForeignDatabase(folder, file, earlier.get(file));
}

/** Writes the records out. If they or their bodies cannot be read to the end, no file is replaced. */
export async function exportRecords(input: ExportInput, options: ExportOptions): Promise<Manifest> {
  const plan = await planExport(options);
  const tally = new Tally({ source: input.source, release: input.release, format: plan.formatName, gzip: plan.gzip });
  try {
    if (plan.to === "outlet") return await exportToOutlet(input, plan, tally);
    return plan.to === "file" ? await exportToFiles(input, plan, tally) : await exportDownloads(input, plan, tally);
  } catch (error) {
    if (!(error instanceof DamagedError)) throw error;
    throw new CreelError(`${error.message}, so the export was stopped. "creel doctor" checks the whole store.`);
  }
}

async function exportToOutlet(input: ExportInput, plan: OutletPlan, tally: Tally): Promise<Manifest> {
  await using survey = await surveyFor(plan.format, input.records);
  const content = encode(plan, tally.records(survey.records), contextOf(input, survey));
  await pour(tally.file({ name: "-" }, content), plan.outlet);
  return tally.manifest();
}

async function exportToFiles(input: ExportInput, plan: FilePlan, tally: Tally): Promise<Manifest> {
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
  return await delivery.commit(tally.manifest(), stale);
}

async function exportDownloads(input: ExportInput, { folder }: DownloadsPlan, tally: Tally): Promise<Manifest> {
  await using delivery = new Delivery(folder, MANIFEST_SUFFIX);
  await addDownloads(input, folder.directory, delivery, tally);
  return await delivery.commit(tally.manifest(), []);
}

async function surveyFor(format: Format, records: AsyncIterable<ExportedRecord>): Promise<Survey> {
  return format.needsFields
    ? surveyFields(records)
    : { fields: new Map(), hasUsage: false, records, async [Symbol.asyncDispose]() {} };
}

function contextOf(input: ExportInput, { fields, hasUsage }: Survey): FormatContext {
  return {
    source: input.source,
    release: input.release,
    openBody: (sha256, cited) => input.openBody(sha256, cited),
    fields,
    hasUsage,
  };
}

function encode(
  plan: OutletPlan | FilePlan,
  records: AsyncIterable<ExportedRecord>,
  context: FormatContext,
): AsyncIterable<Buffer> {
  const { format, gzip } = plan;
  if (gzip && format.writeGzipped) return toBytes(format.writeGzipped(records, context));
  const pieces = format.write(records, { ...context, chunkSize: plan.chunkSize });
  if (gzip) return gzipped(toBytes(pieces));
  return toBytes(plan.to === "outlet" && plan.outlet.isTerminal ? forTerminal(pieces) : pieces);
}
