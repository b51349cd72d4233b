/** A source's `webhook` and `onRelease`. */
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { CHANGE_TYPES } from "../../model/change.ts";
import { type Sealed, type Transfer, targetOf, WEBHOOK_FORMATS, type Webhook } from "../../model/destinations.ts";
import { CHANGE_FORMAT_NAMES, FORMAT_NAMES } from "../../model/format-names.ts";
import { sealSecrets } from "../../model/secrets.ts";
import { USES } from "../../model/usage.ts";
import { mapValues } from "../../util/map-values.ts";
import { isNearMiss } from "../../util/near-miss.ts";
import { options, suggest } from "../../util/validate.ts";
import { oneOrMany } from "./option-schemas.ts";

const MOVEMENT = 'expected true, an amount, or a share such as "10%"';
const movement = z.union(
  [z.literal(true), z.number().positive(MOVEMENT), z.templateLiteral([z.number(), "%"])],
  MOVEMENT,
);

const condition = options({
  fell: movement.optional(),
  rose: movement.optional(),
  below: z.number().optional(),
  above: z.number().optional(),
  is: z.union([z.string(), z.number(), z.boolean(), z.null()]).optional(),
});

const some = <Item extends z.ZodType>(item: Item) =>
  oneOrMany(item)
    .refine((items) => items.length > 0, "expected at least one")
    .optional();

export const webhookSchema = options({
  url: z.string().regex(/^(https?:\/\/|\*secret\.)/, "expected an http:// or https:// URL"),
  secret: z.string().min(1).optional(),
  format: z.enum(WEBHOOK_FORMATS).optional(),
  values: z.boolean().optional(),
  held: z.boolean().optional(),
  kinds: some(z.string()),
  changes: some(z.enum(CHANGE_TYPES)),
  fields: some(z.string()),
  when: z
    .record(z.string(), condition, "expected a condition for each field, such as { price: { fell: true } }")
    .refine((when) => Object.keys(when).length > 0, "expected at least one field")
    .optional(),
}).refine(({ secret, format = "json" }) => secret !== undefined || format !== "json", {
  path: ["secret"],
  error: "expected a secret to sign the calls with",
});

/** A run keeps its source's settings, so a password that is written out would be stored. */
function hasPlainPassword(address: string): boolean {
  const withoutSecrets = address.replace(/\*secret\.[\w.]+\*/g, "");
  return /^\w+:\/\/[^/:]*:.+@|\bpassword=[^&]/i.test(withoutSecrets.replace(":@", "@"));
}

const address = z
  .preprocess(
    (value) => (value instanceof URL ? (value.protocol === "file:" ? fileURLToPath(value) : value.href) : value),
    z.string().trim().min(1),
  )
  .refine((text) => !hasPlainPassword(text), 'it holds a password. Give that, or the whole URL, as secret("NAME")');

const file = address.refine(
  (text) => text !== "-" && !/^(?!s3:)\w+:\/\//i.test(text),
  "expected the path of a file, or s3://bucket/key",
);

const fileOptions = { kind: z.string().optional(), gzip: z.boolean().optional(), batch: z.int().positive().optional() };

const TRANSFERS = {
  export: options({
    export: file,
    format: z.enum(FORMAT_NAMES).optional(),
    omitReserved: z.array(z.enum(USES)).optional(),
    ...fileOptions,
  }),
  changes: options({
    changes: file.refine(
      (text) => text.includes("{release}"),
      "it needs {release} in its name, or each release would overwrite the changes of the last",
    ),
    format: z.enum(CHANGE_FORMAT_NAMES).optional(),
    ...fileOptions,
  }),
  sync: options({
    sync: address.refine(
      (text) => !/^(?!postgres(ql)?:)\w+:\/\//i.test(text),
      "expected a postgres:// URL, or the path of a SQLite file",
    ),
    prefix: z.string().optional(),
  }),
};

/** Chosen by its first field, since a union would report the faults of all three. */
export const transferSchema = z.unknown().transform((value, context): Transfer => {
  const schema = Object.entries(TRANSFERS).find(([type]) => type in Object(value))?.[1];
  const parsed = schema?.safeParse(value);
  if (!parsed) context.addIssue("expected { export: FILE }, { changes: FILE } or { sync: URL }");
  for (const { path, message } of parsed?.error?.issues ?? []) context.addIssue({ code: "custom", path, message });
  return parsed?.data ?? z.NEVER;
});

interface Declared {
  records: Record<string, { schema?: z.ZodType | undefined }>;
  webhook?: Webhook[] | undefined;
  onRelease?: Transfer[] | undefined;
}

/** Undefined unless each of the kinds has a schema that admits only the fields that it lists. */
function fieldsOf(records: Declared["records"], kinds: string[]): string[] | undefined {
  const shapes = kinds.map((kind) => {
    const { shape, catchall } = (records[kind]?.schema as z.ZodObject | undefined)?.def ?? {};
    return catchall && (catchall as z.ZodType).def.type !== "never" ? undefined : shape;
  });
  return shapes.length > 0 && shapes.every(Boolean) ? shapes.flatMap((shape) => Object.keys(shape ?? {})) : undefined;
}

/** A misspelt kind or field would match nothing, and nobody would hear of it. */
export function checkDestinations({ records, webhook = [], onRelease = [] }: Declared, context: z.RefinementCtx): void {
  const declared = Object.keys(records);
  const refuse = (path: PropertyKey[], name: string, known: string[]): void =>
    context.addIssue({ code: "custom", path, message: `the records have no "${name}". ${suggest(name, known)}` });
  // A source may emit kinds that it does not declare.
  const isMisspelt = (kind: string): boolean =>
    !declared.includes(kind) && declared.some((known) => isNearMiss(kind, known));
  for (const [index, { kinds, fields = [], when = {} }] of webhook.entries()) {
    for (const kind of kinds?.filter(isMisspelt) ?? []) refuse(["webhook", index, "kinds"], kind, declared);
    const known = fieldsOf(records, kinds ?? declared);
    for (const field of [...fields, ...Object.keys(when)])
      if (known && !known.includes(field)) refuse(["webhook", index], field, known);
  }
  const places = new Set<string>();
  for (const [index, transfer] of onRelease.entries()) {
    if ("kind" in transfer && transfer.kind && isMisspelt(transfer.kind))
      refuse(["onRelease", index, "kind"], transfer.kind, declared);
    const place = JSON.stringify([targetOf(transfer).address, ("sync" in transfer && transfer.prefix) || ""]);
    if (places.has(place))
      context.addIssue({
        code: "custom",
        path: ["onRelease", index],
        message: "an earlier one goes to the same place",
      });
    places.add(place);
  }
}

export function sealed<Destination extends Webhook | Transfer>(destination: Destination): Sealed<Destination> {
  const names = new Set<string>();
  const fields = mapValues(destination as Record<string, unknown>, (value) =>
    typeof value === "string" ? sealSecrets(value, names) : value,
  );
  return { ...(fields as Destination), secrets: [...names] };
}
