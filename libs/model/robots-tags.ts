/** What a page says to crawlers in `X-Robots-Tag` headers and robots meta tags. */

/** These have a colon of their own, and are no crawler's name. */
const WITH_VALUE = /^(?:max-snippet|max-image-preview|max-video-preview|unavailable_after)\s*:/;
const ADDRESSED = /^([a-z*][\w*.-]*)\s*:(.*)$/s;

/** "Creel/1.0 (+https://example.com)" gives "creel". */
export function productToken(agent: string): string {
  return /^(?:\*(?!\S)|[^\s/;,(*]+)/.exec(agent.trim())?.[0].toLowerCase() ?? "";
}

/** A crawler's name holds to the end of its line, so a line for all crawlers must say so once it follows another. */
export function joinRobotsTags(earlier: string, line: string): string {
  const isAddressed = (text: string) => text.split(",").some((part) => addresseeOf(part.trim().toLowerCase()));
  return isAddressed(earlier) && !isAddressed(line.split(",", 1)[0] ?? "")
    ? `${earlier}, *: ${line}`
    : `${earlier}, ${line}`;
}

function addresseeOf(part: string): { name: string; rest: string } | null {
  const [, name, rest = ""] = (!WITH_VALUE.test(part) && ADDRESSED.exec(part)) || [];
  return name ? { name, rest } : null;
}

function directivesIn(list: string, token: string): string[] {
  let applies = true;
  return list
    .toLowerCase()
    .split(/[,;]/)
    .flatMap((written) => {
      const addressee = addresseeOf(written.trim());
      if (addressee) applies = ["*", "robots", token].includes(addressee.name);
      const part = (addressee?.rest ?? written).trim();
      return applies && !part.includes(":") ? (part.match(/\S+/g) ?? []) : [];
    });
}

/** The directives without a value that are for all crawlers or for this one. `metas` are names and contents. */
export function robotsDirectives(userAgent: string, header: string, metas: [string, string][]): string[] {
  const token = productToken(userAgent);
  const contents = metas.filter(([name]) => name === "robots" || name === token).map(([, content]) => content);
  const all = [header, ...contents].flatMap((list) => directivesIn(list, token));
  return [...new Set(all.flatMap((directive) => (directive === "none" ? ["noindex", "nofollow"] : directive)))];
}
