import { z } from "creel";

export const httpUrl = z.url({ protocol: /^https?$/, error: "expected a URL that starts with http:// or https://" });

/** A service's address, which paths are added to. */
export const baseUrl = httpUrl
  .refine((url) => !/[?#]/.test(url), "expected an address with no query or fragment")
  .transform((url) => url.replace(/\/+$/, ""));

export const engine = z.enum(["http", "browser", "auto"]).default("http").describe("http, browser or auto");

export const urlGlob = z
  .string()
  .regex(/^(?:\*|http|\{)/, { error: ({ input }) => `a glob must match the whole URL, so write "*${input}*"` })
  .optional();

export const download = z.stringbool().default(false).describe("Also download the files");
