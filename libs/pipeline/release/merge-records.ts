/** Once a run has no open request, makes one record of the parts that its pages gave for each key. */
import { SourceThrew, ThreadDied } from "../../handlers/threads/thread.ts";
import type { Ledger } from "../../ledger/db/ledger.ts";
import { readKnownPages } from "../../ledger/records/missing-records.ts";
import { sawEverything } from "../../ledger/records/pending-changes.ts";
import {
  type GivenPart,
  listPartedRecords,
  type PartedRecord,
  readParts,
  readReleasedParts,
} from "../../ledger/records/read-parts.ts";
import {
  countsBeforeMerging,
  finishMerging,
  type MergeTally,
  type Whole,
  writeWholes,
} from "../../ledger/records/write-merged.ts";
import { whyCapped } from "../../ledger/runs/coverage.ts";
import type { Run } from "../../ledger/runs/runs.ts";
import { addCount, type Counts } from "../../model/counts.ts";
import type { MergedRecord } from "../../model/results.ts";
import {
  type Absences,
  absencesOf,
  absentParts,
  carriedParts,
  inOrder,
  jointUsage,
  type Part,
} from "../../policy/merge/choose-parts.ts";
import { storableText } from "../../util/json.ts";
import type { RunCode } from "../parse/run-handlers.ts";

const PARTS_A_BATCH = 2000;
const BYTES_A_BATCH = 4 * 1024 * 1024;
/** Twice the limit for a record, since each part repeats its key and the names of its fields. */
const MAX_PARTS_BYTES = 64 * 1024 * 1024;
const MAX_COUNTS = 200;
const MAX_NAME_LENGTH = 200;

/** A record on its way to being whole. */
interface Draft {
  parted: PartedRecord;
  givers: GivenPart[];
  former: Part[];
  released: { version: string; parts: string } | undefined;
  carried: Part[];
}

function isTooLarge({ bytes }: PartedRecord): boolean {
  return bytes > MAX_PARTS_BYTES;
}

function* inBatches(records: readonly PartedRecord[]): Generator<PartedRecord[]> {
  let [batch, parts, bytes] = [[] as PartedRecord[], 0, 0];
  for (const record of records) {
    batch.push(record);
    [parts, bytes] = [parts + record.pages.length, bytes + record.bytes];
    if (parts < PARTS_A_BATCH && bytes < BYTES_A_BATCH) continue;
    yield batch;
    [batch, parts, bytes] = [[], 0, 0];
  }
  if (batch.length > 0) yield batch;
}

function partsOf({ givers, carried }: Draft): Part[] {
  const given = givers.map(({ page, address, handler, data, usage }) => ({ page, address, handler, data, usage }));
  return inOrder([...given, ...carried]);
}

class Merger {
  readonly #tally: MergeTally = { counts: {}, rejections: [], awaited: new Set() };

  constructor(
    private readonly ledger: Ledger,
    private readonly code: RunCode,
    private readonly run: Run,
  ) {}

  /** Records that lack a former part wait for a second pass, so that the pages of all of them are looked up at once. */
  async mergeAll(): Promise<Counts | null> {
    const waiting: PartedRecord[] = [];
    const absentPages = new Set<string>();
    for (const batch of inBatches(await listPartedRecords(this.ledger, this.run))) {
      const ready = (await this.#read(batch)).filter(({ parted, givers, former }) => {
        const absent = absentParts(givers, former);
        for (const { page } of absent) absentPages.add(page);
        if (absent.length > 0) waiting.push(parted);
        return absent.length === 0;
      });
      if (!(await this.#merge(ready))) return null;
    }
    const absences = waiting.length > 0 ? await this.#absencesOf([...absentPages]) : null;
    for (const batch of inBatches(waiting)) {
      const drafts = await this.#read(batch);
      for (const draft of drafts) {
        const { givers, former } = draft;
        // A probe asks one page whether it still gives the record, and says nothing of the others.
        const isProbed = givers.every(({ isProbe }) => isProbe);
        draft.carried = isProbed || !absences ? absentParts(givers, former) : carriedParts(givers, former, absences);
      }
      if (!(await this.#merge(drafts))) return null;
    }
    return finishMerging(this.ledger, this.run, this.#tally);
  }

  async #read(batch: PartedRecord[]): Promise<Draft[]> {
    const parts = await readParts(this.ledger, this.run, batch, isTooLarge);
    const releases = await readReleasedParts(this.ledger, this.run, [...parts.keys()]);
    return batch.flatMap((parted) => {
      const all = parts.get(parted.record) ?? [];
      const linked = all.filter(({ isProbe }) => !isProbe);
      const released = releases.get(parted.record);
      const former: Part[] = JSON.parse(released?.parts ?? "[]");
      return all.length > 0 ? { parted, givers: linked.length > 0 ? linked : all, former, released, carried: [] } : [];
    });
  }

  async #absencesOf(pages: string[]): Promise<Absences> {
    const { run } = this;
    const facts = { run: run.id, now: run.startedAt.getTime(), isReplay: run.mode !== "crawl" };
    const unmerged = { ...run, counts: countsBeforeMerging(run.counts) };
    return absencesOf(
      { ...facts, sawEverything: sawEverything(unmerged) },
      await readKnownPages(this.ledger, run, pages),
    );
  }

  async #merge(drafts: Draft[]): Promise<boolean> {
    if (drafts.length === 0) return true;
    const merged = await this.#check(drafts);
    // A part that older code gave may not fit today's schema, and must not hold every run until its page is back.
    const unfit = drafts.filter((draft) => draft.carried.length > 0 && "reason" in (merged.get(draft) ?? {}));
    for (const draft of unfit) draft.carried = [];
    for (const [draft, again] of await this.#check(unfit)) merged.set(draft, again);
    return writeWholes(
      this.ledger,
      this.run,
      Array.from(merged, ([draft, outcome]) => this.#note(draft, outcome)),
    );
  }

  /** Joins each one's parts, and has the source's schema check the whole. */
  async #check(drafts: Draft[]): Promise<Map<Draft, MergedRecord>> {
    if (drafts.length === 0) return new Map();
    const { bundle, threadPool } = this.code;
    const wanted = drafts.map((draft) => {
      const { kind = "", id = "" } = draft.givers[0] ?? {};
      return { kind, id, parts: partsOf(draft).map(({ data }) => data) };
    });
    const outcomes = await threadPool.use(async (thread) => {
      await thread.select(bundle);
      return thread.call("merge", [wanted], { seconds: this.run.settings.limits.handlerSeconds }).catch((error) => {
        if (threadPool.isClosed || !(error instanceof SourceThrew || error instanceof ThreadDied)) throw error;
        return wanted.map(({ kind }) => ({
          kind,
          reason: `${kind}: its schema was stopped: ${error.message}`,
          data: null,
        }));
      });
    });
    return new Map(
      drafts.map((draft, index) => {
        const kind = wanted[index]?.kind ?? "";
        const refusal = { kind, reason: `${kind}: its parts are past the limit of 64 MiB`, data: null };
        return [draft, isTooLarge(draft.parted) ? refusal : (outcomes[index] ?? refusal)];
      }),
    );
  }

  #note(draft: Draft, outcome: MergedRecord): Whole {
    const { counts, rejections, awaited } = this.#tally;
    const { givers, carried, released } = draft;
    if ("reason" in outcome) {
      const { isIncomplete, kind, reason, data } = outcome;
      if (isIncomplete && whyCapped(this.run.counts)) {
        addCount(counts, "dropped.a limit cut off some of its parts");
      } else {
        addCount(counts, "rejected");
        const requests = inOrder(givers).map(({ request }) => request);
        rejections.push({ kind, reason: `${reason} (merged from ${givers.length} page(s))`, data, givers: requests });
      }
      return { record: null, givers };
    }
    const { record, stripped, hasConflict } = outcome;
    if (hasConflict) addCount(counts, "conflictsInPages");
    if (carried.length > 0) addCount(counts, "withCarriedParts");
    for (const { page } of carried) awaited.add(page);
    for (const name of stripped.map(
      (field) => `stripped.${record.kind}.${storableText(field.slice(0, MAX_NAME_LENGTH))}`,
    ))
      addCount(counts, name in counts || Object.keys(counts).length < MAX_COUNTS ? name : "stripped.other");
    const ordered = partsOf(draft);
    const parts = JSON.stringify(ordered);
    return {
      record,
      givers,
      usage: jointUsage(ordered),
      parts: released?.version === record.version && released.parts === parts ? undefined : parts,
    };
  }
}

/** Gives the run's new counts, or null where it has moved on since it was read. */
export function mergeRecords(ledger: Ledger, code: RunCode, run: Run): Promise<Counts | null> {
  return new Merger(ledger, code, run).mergeAll();
}
