import { z } from "zod";
import type { Page } from "../../extract/page/page.ts";
import { isPlainObject } from "../../util/json.ts";
import { options } from "../../util/validate.ts";
import { callable, oneOrMany } from "./option-schemas.ts";

const tokenPlace = z.union(
  [z.string().min(1), z.instanceof(RegExp).transform(({ source, flags }) => ({ source, flags }))],
  'expected a field such as "data.token", or a RegExp',
);

const token = z.preprocess(
  (value) => (typeof value === "string" || value instanceof RegExp ? { from: value } : value),
  options({
    from: tokenPlace.optional(),
    header: z
      .string()
      .regex(/^[\w-]+$/, "expected the name of a header")
      .toLowerCase()
      .optional(),
    sites: oneOrMany(z.url({ protocol: /^https?$/, error: "expected an http:// or https:// URL" })).optional(),
  }),
);

const isPlace = (value: unknown): boolean =>
  typeof value === "string" || typeof value === "function" || value instanceof URL;

export const sessionSchema = options({
  login: z
    .custom<unknown>(
      (value) => isPlace(value) || isPlainObject(value),
      "expected a request, or a function of the params",
    )
    .optional(),
  expired: callable<(page: Page) => unknown>().optional(),
  keep: z.boolean().default(false),
  cookies: z.custom<unknown>(isPlace, "expected the path of a file, or a function of the params").optional(),
  token: z.literal(false).or(token).optional(),
});
