import { z } from "zod";
import type { CustomEngine, Middleware } from "../../model/fetching-types.ts";
import { BUILT_IN_ENGINES } from "../../model/rendering.ts";
import { isPlainObject } from "../../util/json.ts";
import { inPlainWords } from "../../util/plain-words.ts";
import { options } from "../../util/validate.ts";
import { checkDestinations, transferSchema, webhookSchema } from "./destination-schemas.ts";
import { callable, encoding, headers, headerValue, oneOrMany, patterns, proxies, seconds } from "./option-schemas.ts";
import { declaredSchedule } from "./schedule.ts";
import { sessionSchema } from "./session-schema.ts";
import { splitParams, TUNING } from "./tuning.ts";
import type { CheckFunction, Handler, PageObject, Source, Step } from "./types.ts";

const MIB = 1024 * 1024;

/** Known by its methods, so that a schema made with the user's own copy of zod serves too. */
const schema = z.custom<z.ZodType>((value) => isPlainObject(value) && "safeParse" in value, "expected a zod schema");

export const NAME_PATTERN = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u;
const name = z.string().regex(NAME_PATTERN, 'expected up to 100 letters, digits, ".", "_" and "-"');
const share = z.number().min(0).max(1, "expected a share from 0 to 1, such as 0.1 for 10%");
const count = z.int().nonnegative();
const size = z.int().positive();

const domain = z.string().transform((text, context) => {
  const url = URL.parse(`http://${text.replace(/^\*?\./, "")}`);
  if (url?.pathname !== "/") context.addIssue(`expected a domain such as "example.com", not "${text}"`);
  return url?.hostname ?? text;
});

const limits = options({
  maxPages: size.optional(),
  maxSeconds: seconds.optional(),
  maxDepth: count.optional(),
  maxBytes: size.max(512 * MIB, "a body is held in memory, up to 512 MiB: download a larger one").default(32 * MIB),
  maxSitemapBytes: size.max(512 * MIB).default(50 * MIB),
  maxDownloadBytes: size.default(2048 * MIB),
  timeoutSeconds: seconds.default(300),
  downloadSeconds: seconds.default(3600),
  handlerSeconds: seconds.default(30),
  refusalSeconds: seconds.default(3600),
  maxRedirects: count.max(100).default(10),
  maxUrlLength: size.default(8192),
  maxSegmentRepeats: size.default(3),
  maxQueryVariants: size.default(100_000),
  maxDataVariants: size.default(100),
  maxEmptyChain: size.default(500),
});

type Keys = Iterable<string | number>;

const recordKind = options({
  key: z
    .union(
      [z.string(), z.array(z.string()).min(1), callable<(data: unknown) => unknown>()],
      "expected a field, a list of fields or a function",
    )
    .optional(),
  schema: schema.optional(),
  expect: options({
    min: count.optional(),
    maxDrop: share.optional(),
    filled: z.record(z.string(), share).optional(),
    drift: z.union([z.boolean(), z.array(z.string())], "expected false, or the fields to leave out").optional(),
    keys: z
      .custom<Keys | ((params: unknown) => Keys)>(
        (value) => typeof value === "function" || Array.isArray(value) || value instanceof Set,
        "expected a list of ids, or a function that returns one",
      )
      .optional(),
  }).prefault({}),
  merge: z.boolean().optional(),
  ignoreChanges: z.array(z.string()).default([]),
});

const check = z.preprocess(
  (value) => (typeof value === "function" ? { check: value } : value),
  options({ check: callable<CheckFunction<unknown>>(), everySeconds: seconds.optional() }),
);

/** The object is kept as it is, so that its methods keep their `this`. */
function withMethod<Shape>(...names: string[]): z.ZodType<Shape> {
  const hasOne = (value: unknown): boolean => names.some((method) => typeof Object(value)[method] === "function");
  return z.custom<Shape>(hasOne, `expected an object with a ${names.join(" or ")} method`);
}

const TRANSPORT_REASON = "a browser-like transport needs a written reason, such as the owner's permission";
const REASON_NEEDED = "going on without robots.txt needs a written reason, such as the owner's permission";

/** A source as its author wrote it, checked and with its defaults filled in. */
export const definitionSchema = options({
  name,
  description: z.string().optional(),
  license: options({ name: z.string(), url: z.string().optional(), attribution: z.string().optional() }).optional(),
  params: schema.optional(),
  tunable: z.array(TUNING.keyof()).optional(),
  start: z.custom<unknown>((value) => Boolean(value), "expected start URLs, or a function that returns them"),
  scope: options({
    domains: oneOrMany(domain).optional(),
    include: patterns.optional(),
    exclude: patterns.optional(),
  }).prefault({}),
  politeness: options({
    rate: z
      .number()
      .min(1 / 86_400, "expected a positive number of requests a second")
      .default(1),
    concurrency: size.max(10_000).default(1),
    adaptive: z.boolean().default(false),
  }).prefault({}),
  robots: z
    .custom(isPlainObject, `${REASON_NEEDED}: write { ignore: true, reason: "…" }`)
    .pipe(options({ ignore: z.literal(true), reason: z.string(REASON_NEEDED).trim().min(1, REASON_NEEDED) }))
    .optional(),
  userAgent: headerValue.min(1).optional(),
  contact: headerValue.optional(),
  headers: headers.default({}),
  encoding: encoding.optional(),
  proxy: proxies.optional(),
  engine: z.string().default("http"),
  transport: z
    .custom(isPlainObject, `${TRANSPORT_REASON}: write { profile: "chrome", reason: "…" }`)
    .pipe(
      options({
        profile: z.enum(["chrome", "firefox", "safari"]),
        reason: z.string(TRANSPORT_REASON).trim().min(1, TRANSPORT_REASON),
      }),
    )
    .optional(),
  middleware: z.array(withMethod<Middleware>("request", "response")).default([]),
  engines: z
    .record(name, withMethod<CustomEngine>("fetch"))
    .refine((own) => BUILT_IN_ENGINES.every((taken) => !(taken in own)), "http, browser and auto are taken")
    .default({}),
  session: sessionSchema.optional(),
  retries: count.max(100).default(3),
  limits: limits.prefault({}),
  canonicalize: callable<NonNullable<Source["canonicalize"]>>().optional(),
  blocked: callable<NonNullable<Source["blocked"]>>().optional(),
  records: z.record(name, recordKind).default({}),
  steps: z.array(callable<Step<unknown>>()).default([]),
  pages: z
    .array(
      z.object({ kind: name, urls: patterns, read: callable<PageObject["read"]>() }, "expected what definePage gives"),
    )
    .default([]),
  expect: options({
    maxFailed: share.default(0),
    maxRejected: share.default(0),
    unwantedStatuses: z.record(z.string().regex(/^[1-5](\d\d|xx)$/), count).default({}),
  }).prefault({}),
  checks: z.record(z.string(), check).default({}),
  incremental: z.boolean().optional(),
  unlinked: z.enum(["remove", "confirm", "keep"]).optional(),
  retention: options({ runs: size.optional(), days: z.number().positive().optional() }).optional(),
  schedule: declaredSchedule.optional(),
  webhook: oneOrMany(webhookSchema).optional(),
  onRelease: oneOrMany(transferSchema).optional(),
  handlers: z.record(
    z.string(),
    callable<Handler<Record<string, unknown>, unknown>>(),
    "expected an object of functions",
  ),
})
  .superRefine(checkDestinations)
  .superRefine(({ schedule, params, tunable }, context) => {
    const given = schedule && splitParams(schedule.params, tunable).own;
    const checked = given && params?.safeParse(given, inPlainWords(given));
    for (const { path, message } of checked?.error?.issues ?? [])
      context.addIssue({ code: "custom", path: ["schedule", "params", ...path], message });
  });

export type Definition = z.output<typeof definitionSchema>;
