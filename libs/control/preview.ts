import { z } from "zod";
import type { Ledger } from "../ledger/db/ledger.ts";
import { streamPendingChanges } from "../ledger/records/read-records.ts";
import type { Run } from "../ledger/runs/runs.ts";
import type { Change } from "../model/change.ts";
import { canonicalJson } from "../util/json.ts";

const EXAMPLES = 3;
const MAX_FIELDS = 500;

const example = z.object({ id: z.string(), before: z.unknown(), after: z.unknown() });
const fieldPreview = z.object({
  changed: z.number(),
  appeared: z.number(),
  vanished: z.number(),
  examples: z.array(example),
});
const kindPreview = z.object({
  added: z.number(),
  changed: z.number(),
  removed: z.number(),
  examples: z.array(example.extend({ change: z.enum(["added", "removed"]) })),
  fields: z.record(z.string(), fieldPreview),
});

export const previewSchema = z
  .record(z.string(), kindPreview)
  .describe("By kind, what a release of the run would change");

export type Preview = z.output<typeof previewSchema>;

type KindTally = Omit<Preview[string], "fields"> & { fields: Map<string, z.output<typeof fieldPreview>> };

function tallyFields(kind: KindTally, { id, before, after }: Change): void {
  const [was, now] = [new Map(Object.entries(before ?? {})), new Map(Object.entries(after ?? {}))];
  for (const name of new Set([...was.keys(), ...now.keys()])) {
    const [old = null, fresh = null] = [was.get(name), now.get(name)];
    if (canonicalJson(old) === canonicalJson(fresh) || (!kind.fields.has(name) && kind.fields.size >= MAX_FIELDS))
      continue;
    const field = kind.fields.get(name) ?? { changed: 0, appeared: 0, vanished: 0, examples: [] };
    kind.fields.set(name, field);
    field[old === null ? "appeared" : fresh === null ? "vanished" : "changed"] += 1;
    if (field.examples.length < EXAMPLES) field.examples.push({ id, before: old, after: fresh });
  }
}

export async function previewOf(ledger: Ledger, run: Run): Promise<Preview> {
  const kinds = new Map<string, KindTally>();
  for await (const changes of streamPendingChanges(ledger, run)) {
    for (const one of changes) {
      const kind: KindTally = kinds.get(one.kind) ?? {
        added: 0,
        changed: 0,
        removed: 0,
        examples: [],
        fields: new Map(),
      };
      kinds.set(one.kind, kind);
      const { change, id, before, after } = one;
      kind[change] += 1;
      if (change === "changed") tallyFields(kind, one);
      else if (kind[change] <= EXAMPLES) kind.examples.push({ change, id, before, after });
    }
  }
  return Object.fromEntries(
    Array.from(kinds, ([name, kind]) => [name, { ...kind, fields: Object.fromEntries(kind.fields) }]),
  );
}
