import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { UrlFilter, type UrlTest } from "../../model/patterns.ts";
import { Scope } from "../../model/scope.ts";
import { InvalidFields, UsageError } from "../../util/errors.ts";
import { isPlainObject } from "../../util/json.ts";
import { inPlainWords } from "../../util/plain-words.ts";
import { describeIssues, suggest } from "../../util/validate.ts";
import type { Bundle } from "../source/bundle.ts";
import { loading } from "../source/defining-file.ts";
import { definitionSchema } from "../source/definition.ts";
import { traceableCode } from "../source/frames.ts";
import { importCode } from "../source/import-code.ts";
import { declaredFields } from "../source/params.ts";
import { flagOf, splitParams, TUNING } from "../source/tuning.ts";
import type { PageObject } from "../source/types.ts";
import { requireEngine } from "./engine-choice.ts";
import { Links } from "./links.ts";
import { NO_SOURCE } from "./protocol.ts";
import type { RequestSource } from "./request-template.ts";

export interface LoadedSource extends RequestSource {
  links: Links;
  pageObjects: { kind: string; reads: UrlTest; read: PageObject["read"] }[];
}

export async function loadSource(bundle: Bundle): Promise<LoadedSource> {
  const crawled = new Promise<object>((resolve) => {
    loading.onCrawl = resolve;
  });
  const source: unknown = await Promise.race([crawled, importCode(traceableCode(bundle))]);
  if (!isPlainObject(source)) throw new UsageError(NO_SOURCE);
  const result = definitionSchema.safeParse({ ...source, ...(bundle.name && { name: bundle.name }) });
  if (!result.success) throw new UsageError(describeIssues(result.error.issues));
  requireEngine(result.data, result.data.engine);
  const pageObjects = result.data.pages.map(({ kind, urls, read }) => ({
    kind,
    read,
    reads: new UrlFilter({ include: urls }).includes,
  }));
  return {
    ...result.data,
    urlScope: new Scope(result.data.scope),
    links: new Links(),
    plainTemplates: new Map(),
    pageObjects,
  };
}

interface ParamFault {
  name: string;
  /** For beside its field. */
  detail: string;
  /** For where there is no form. */
  sentence: string;
}

function invalidParams(faults: ParamFault[]): InvalidFields {
  return new InvalidFields(
    faults.map(({ sentence }) => sentence).join("; "),
    faults.map(({ name, detail }) => ({ field: name && `params.${name}`, detail })),
  );
}

const READERS_OF_TEXT: Record<string, string> = {
  number: "z.coerce.number()",
  date: "z.coerce.date()",
  boolean: "z.stringbool()",
};

function faultOf(issue: z.core.$ZodIssue, given: Record<string, string>): ParamFault {
  const name = String(issue.path[0] ?? "");
  if (name && !Object.hasOwn(given, name))
    return { name, detail: "a value is required", sentence: `the param "${name}" is missing` };
  const mend = issue.code === "invalid_type" && typeof issue.input === "string" && READERS_OF_TEXT[issue.expected];
  const message = mend ? `the source must read it with ${mend}, since params arrive as strings` : issue.message;
  return { name, detail: message, sentence: `param ${describeIssues([{ ...issue, message }])}` };
}

function checked(schema: z.ZodType, given: Record<string, string>): unknown {
  const result = schema.safeParse(given, { ...inPlainWords(given), reportInput: true });
  if (result.success) return result.data;
  throw invalidParams(result.error.issues.map((issue) => faultOf(issue, given)));
}

/** The params as handlers get them. */
export function parseParams({ params: schema, tunable = [] }: LoadedSource, all: Record<string, string>): unknown {
  const { own: given, tuning } = splitParams(all, tunable);
  checked(TUNING, tuning);
  if (!schema) return given;
  const fields = declaredFields(schema);
  const declared = fields && [...Object.keys(fields), ...tunable];
  const unknown = declared && Object.keys(given).find((name) => !declared.includes(name));
  if (declared && unknown) {
    const detail = `unknown param "${unknown}". ${suggest(unknown, declared)}`;
    throw invalidParams([{ name: "", detail, sentence: detail }]);
  }
  return checked(schema, given);
}

/** A param with the name of a setting would seem to set it, so it is refused unless the source's schema reads it. */
function refuseUnreadTuning({ params: schema }: LoadedSource, own: Record<string, string>): void {
  const isRead = (name: string): boolean => {
    if (!schema) return false;
    const fields = declaredFields(schema);
    if (fields) return Object.hasOwn(fields, name);
    const { [name]: _, ...rest } = own;
    const [given, without] = [schema.safeParse(own), schema.safeParse(rest)];
    return !given.success || !isDeepStrictEqual(given.data, without.data) || name in Object(given.data);
  };
  const unread = Object.keys(TUNING.shape).find((name) => Object.hasOwn(own, name) && !isRead(name));
  if (unread === undefined) return;
  const notOne = `the source has no param "${unread}"`;
  const sentence = `${notOne}. To set that for a run, use "creel run ${flagOf(unread)}". To take it as a param, list it in the source's "tunable", or declare it in "params"`;
  throw invalidParams([{ name: "", detail: `${notOne}. It is a limit of a run`, sentence }]);
}

export function essentialParams(source: LoadedSource, given: Record<string, string>): Record<string, string> {
  const { own } = splitParams(given, source.tunable);
  refuseUnreadTuning(source, own);
  const meaning = parseParams(source, given);
  const repeatsDefault = (name: string): boolean => {
    if (!Object.hasOwn(own, name)) return false;
    const { [name]: _, ...rest } = own;
    const without = source.params?.safeParse(rest);
    return without?.success === true && isDeepStrictEqual(without.data, meaning);
  };
  return Object.fromEntries(Object.entries(given).filter(([name]) => !repeatsDefault(name)));
}
