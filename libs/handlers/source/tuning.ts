/** Settings that a run may replace, by a flag or by a param that the source lists as `tunable`. They say how a collection is crawled, and not which it is. */
import { z } from "zod";
import { encoding } from "./option-schemas.ts";

const wholeNumber = z.coerce.number().int();

export const TUNING = z.object({
  rate: z.coerce
    .number()
    .min(1 / 86_400, "expected a positive number of requests a second")
    .optional()
    .describe("Requests a second"),
  concurrency: wholeNumber.positive().max(10_000).optional().describe("Requests in flight"),
  maxPages: wholeNumber.positive().optional().describe("The most pages to request"),
  maxDepth: wholeNumber.nonnegative().optional().describe("The most links between a start URL and a page"),
  encoding: encoding.optional().describe("Of pages that declare none, or the wrong one"),
});

export type Tunable = keyof typeof TUNING.shape;

export type Tuning = z.output<typeof TUNING>;

type Params = Record<string, string>;

export function splitParams(params: Params, tunable: readonly string[] = []): { own: Params; tuning: Params } {
  const those = (areTuning: boolean): Params =>
    Object.fromEntries(Object.entries(params).filter(([name]) => tunable.includes(name) === areTuning));
  return { own: those(false), tuning: those(true) };
}

interface TunableSettings {
  politeness: { rate: number; concurrency: number };
  limits: Pick<Tuning, "maxPages" | "maxDepth">;
  encoding?: string | undefined;
  tunable?: Tunable[];
}

/** The settings of one run. Its params have been checked, and `tuning` goes before them. */
export function tunedSettings<Settings extends TunableSettings>(
  settings: Settings,
  params: Params,
  tuning: Tuning,
): Settings {
  const { politeness, limits } = settings;
  const {
    rate = politeness.rate,
    concurrency = politeness.concurrency,
    encoding = settings.encoding,
    ...tunedLimits
  } = { ...TUNING.parse(splitParams(params, settings.tunable).tuning), ...tuning };
  return {
    ...settings,
    encoding,
    politeness: { ...politeness, rate, concurrency },
    limits: { ...limits, ...tunedLimits },
  };
}

export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
