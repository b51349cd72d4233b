import { z } from "zod";
import { ENCTYPES, type FormEntry } from "../../model/form.ts";
import { DEFAULT_BOUNDS } from "../../model/freshness.ts";
import type { Pattern } from "../../model/patterns.ts";
import type { RequestDetails } from "../../model/request.ts";
import { parseDurationMs } from "../../util/duration.ts";
import { isPlainObject } from "../../util/json.ts";
import { encodingNamed } from "../../util/text/encode.ts";
import { HTTP_TOKEN } from "../../util/text/http-token.ts";
import { describeIssues, options } from "../../util/validate.ts";
import { actions, selector } from "./action-schemas.ts";

const MAX_PRIORITY = 1_000_000_000;
const CHECKSUM = /^(md5:[\da-f]{32}|sha1:[\da-f]{40}|sha256:[\da-f]{64}|sha512:[\da-f]{128})$/;

/** z.function() would wrap the function, and hide the user's own frames. */
export function callable<Signature>(): z.ZodType<Signature> {
  return z.custom<Signature>((value) => typeof value === "function", "expected a function");
}

/** One item is as good as a list of one. */
export function oneOrMany<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}

export const patterns = oneOrMany(
  z
    .custom<string | RegExp>(
      (value) => typeof value === "string" || value instanceof RegExp,
      "expected a glob or a RegExp",
    )
    .refine((pattern) => pattern instanceof RegExp || /^(\*|http|\{)/.test(pattern), {
      error: ({ input }) => `a glob must match the whole URL, so "${input}" never would: write "*${input}*"`,
    })
    .transform(
      (pattern): Pattern =>
        typeof pattern === "string" ? { glob: pattern } : { source: pattern.source, flags: pattern.flags },
    ),
);

export const headerValue = z.string().regex(/^[\t\x20-\x7e\x80-\xff]*$/, "a header holds one line of Latin-1 text");

export const headers = z
  .record(z.string().regex(HTTP_TOKEN), headerValue)
  .transform((all) => Object.fromEntries(Object.entries(all).map(([name, value]) => [name.toLowerCase(), value])));

export const seconds = z.number().positive().max(2_000_000);

const proxyUrl = z
  .string("expected a proxy's URL, or false")
  .regex(/^((https?|socks5h?):\/\/|\*secret\.)/, "expected an http://, https://, socks5:// or socks5h:// URL");

/** Gives a list, which is empty only for `false`. An empty list chooses nothing, as if it were left out. */
export const proxies = z.preprocess(
  (value) => (value === false ? [] : Array.isArray(value) && value.length === 0 ? undefined : value),
  oneOrMany(proxyUrl).optional(),
);

const age = z.string().transform((text, context) => {
  const ms = parseDurationMs(text);
  if (ms === null) context.addIssue(`expected an age such as "6h" or "14d", not "${text}"`);
  return Math.min(ms ?? 0, 1e13);
});

/** A bound that is left out gives way to the one that is given. */
const bounds = options({ min: age.optional(), max: age.optional() })
  .transform(({ min, max }) => ({
    minMs: min ?? Math.min(DEFAULT_BOUNDS.minMs, max ?? Infinity),
    maxMs: max ?? Math.max(DEFAULT_BOUNDS.maxMs, min ?? 0),
  }))
  .refine(({ minMs, maxMs }) => minMs <= maxMs, '"min" is longer than "max"');

const refresh = z.unknown().transform((written, context): Pick<RequestDetails, "reuseMs" | "refresh"> => {
  if (written === "always") return {};
  if (written === "lastmod") return { refresh: written };
  if (written === "adaptive") return { refresh: DEFAULT_BOUNDS };
  if (isPlainObject(written)) {
    const result = bounds.safeParse(written);
    if (result.success) return { refresh: result.data };
    context.addIssue(describeIssues(result.error.issues));
    return z.NEVER;
  }
  const reuseMs = written === "never" ? Number.MAX_SAFE_INTEGER : parseDurationMs(String(written));
  if (reuseMs !== null) return { reuseMs };
  context.addIssue(`expected "always", "never", "lastmod", "adaptive" or an age such as "24h", not "${written}"`);
  return z.NEVER;
});

export const encoding = z.string().transform((label, context) => {
  const name = encodingNamed(label);
  if (name && name !== "replacement") return name;
  context.addIssue(`expected an encoding that browsers know, such as "windows-1251" or "shift_jis", not "${label}"`);
  return z.NEVER;
});

const formFile = options({ filename: z.string(), content: z.string(), type: headerValue.optional() });
const formValue = z.union(
  [z.string(), z.number(), z.boolean(), formFile],
  "expected text, a number, a boolean or { filename, content }",
);

const form = z
  .preprocess(
    (fields) => (Array.isArray(fields) || !isPlainObject(fields) ? fields : Object.entries(fields)),
    z.array(z.tuple([z.string(), oneOrMany(formValue.nullish())]), "expected fields by name, or [name, value] pairs"),
  )
  .transform((fields) =>
    fields.flatMap(([name, values]) =>
      values.flatMap((value): FormEntry[] =>
        value === null || value === undefined ? [] : [[name, typeof value === "object" ? value : String(value)]],
      ),
    ),
  );

export const engineOptions = options({
  engine: z.string().optional(),
  waitFor: selector.optional(),
  actions: actions.optional(),
  screenshot: z.union([z.boolean(), z.literal("full")], 'expected true or "full"').optional(),
  capture: z.preprocess((value) => (value === true ? "*" : value || undefined), patterns.optional()).optional(),
  load: oneOrMany(z.enum(["images", "media", "fonts"])).optional(),
});

const shared = {
  ...engineOptions.shape,
  handler: z.string().optional(),
  data: z.unknown().optional(),
  priority: z.number().min(-MAX_PRIORITY).max(MAX_PRIORITY).optional(),
  accept: oneOrMany(
    z.string().toLowerCase().includes("/", 'expected a media type, such as "application/pdf"'),
  ).optional(),
  refresh: refresh.optional(),
  proxy: proxies.optional(),
  timeoutSeconds: seconds.optional(),
  statuses: oneOrMany(z.int("expected a status, such as 404").min(100).max(599))
    .transform((all) => [...new Set(all.filter((status) => status >= 300))].sort())
    .optional(),
  onError: z.string().optional(),
};

export const requestOptions = options({
  ...shared,
  method: z.string().regex(HTTP_TOKEN, "expected an HTTP method").toUpperCase().optional(),
  headers: headers.optional(),
  body: z.string().optional(),
  json: z.unknown().optional(),
  form: form.optional(),
  enctype: z.enum(ENCTYPES).optional(),
  charset: encoding.optional(),
  download: z
    .preprocess(
      (value) => (value === true ? {} : value || undefined),
      options({
        name: z.string().optional(),
        checksum: z.string().toLowerCase().regex(CHECKSUM, 'expected "sha256:HEX", or sha512, sha1 or md5').optional(),
      }).optional(),
    )
    .optional(),
})
  .refine(
    ({ body, json, form }) => [body, json, form].filter((content) => content !== undefined).length <= 1,
    "give only one of body, json and form",
  )
  .refine(
    ({ refresh }) => refresh?.refresh !== "lastmod",
    'refresh: "lastmod" needs the dates of a listing: give it to sitemap() or feed(), or use "adaptive"',
  );

export const listingOptions = options({
  ...shared,
  listing: z.enum(["sitemap", "feed"]),
  modifiedSince: z
    .union(
      [z.date(), z.iso.date(), z.iso.datetime({ offset: true })],
      'expected a Date, or ISO text such as "2026-01-31"',
    )
    .transform((date) => new Date(date).toISOString())
    .optional(),
  include: patterns.optional(),
  exclude: patterns.optional(),
});
