import { z } from "zod";
import type { Action } from "../../model/rendering.ts";
import { describeIssues, options } from "../../util/validate.ts";

export const selector = z.string().trim().min(1, "expected a CSS selector");
const MAX_ACTIONS = 50;
const wait = { seconds: z.number().positive().max(300).optional() };
const times = z.int().min(1).max(100);
const choice = z.union(
  [z.string(), z.array(z.string()).min(1)],
  "expected an option's value or label, or a list of them",
);
const ACTIONS = {
  waitFor: options({ waitFor: selector, ...wait }),
  click: options({ click: selector, ...wait }),
  clickWhile: options({ clickWhile: selector, max: times.optional(), ...wait }),
  hover: options({ hover: selector, ...wait }),
  fill: options({ fill: selector, value: z.string(), ...wait }),
  select: options({ select: selector, value: choice, ...wait }),
  press: options({ press: z.string().min(1), ...wait }),
  scroll: options({ scroll: times, ...wait }),
  evaluate: options({ evaluate: z.string("expected JavaScript, as a string").trim().min(1).max(100_000), ...wait }),
};

/** Not a union, whose error would not say what is wrong with the action that was meant. */
const action = z.looseObject({}).transform((written, context): Action => {
  const schema = Object.entries(ACTIONS).find(([verb]) => verb in written)?.[1];
  const result = schema?.safeParse(written);
  if (result?.success) return result.data;
  context.addIssue(result ? describeIssues(result.error.issues) : `expected one of ${Object.keys(ACTIONS).join(", ")}`);
  return z.NEVER;
});

export const actions = z.array(action).max(MAX_ACTIONS);
