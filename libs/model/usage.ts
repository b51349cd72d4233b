/** What a site says of how its content may be used, in one vocabulary for all the ways of saying it. */

export const USES = ["search", "ai-input", "ai-train", "tdm"] as const;

export type Use = (typeof USES)[number];

/** True where a use is allowed, false where it is reserved, and absent where the site does not say. */
export type Usage = { [Name in Use]?: boolean } & { "tdm-policy"?: string };

/** Stands in a stored response for what robots.txt said of its URL, written as a `Content-Signal`. */
export const ROBOTS_USAGE = "creel-robots-usage";

export const USAGE_HEADERS = ["content-signal", "content-usage", "tdm-reservation", "tdm-policy", ROBOTS_USAGE];

/** A reservation stands whatever else is said. */
export function combineUsage(statements: Usage[]): Usage {
  const usage: Usage = {};
  for (const use of USES) {
    const said = statements.flatMap((statement) => statement[use] ?? []);
    if (said.length > 0) usage[use] = said.every(Boolean);
  }
  return usage;
}

/** Feeding or training a model is text and data mining too. */
export function isReserved(usage: Usage | null | undefined, uses: readonly Use[]): boolean {
  return uses.some((use) => usage?.[use] === false || (use !== "search" && usage?.tdm === false));
}
