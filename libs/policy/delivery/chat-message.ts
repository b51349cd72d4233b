/** A webhook's call as a message for people. Whatever was crawled stays text: it mentions nobody, and is no markup. */
import { type Change, changedFields, fieldOf } from "../../model/change.ts";
import type { Webhook } from "../../model/destinations.ts";
import { printable } from "../../util/printable.ts";

/** Discord takes 2,000 characters. */
const LONGEST_MESSAGE = 1900;
const LONGEST_VALUE = 80;
const LONGEST_LINE = 400;
const ZERO_WIDTH_SPACE = "\u200b";

export type ChatFormat = Exclude<Webhook["format"], "json" | undefined>;

export interface News {
  event: string;
  report: { source: string; run: string; state: string; checks: { passed: boolean; detail: string }[] };
  changes: Change[];
  /** Of which `changes` are the first. */
  total: number;
}

function cut(text: string, length: number): string {
  const characters = Array.from(text.slice(0, 2 * length + 2));
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

function shown(value: unknown): string {
  if (value === null || value === undefined) return "none";
  return cut(typeof value === "string" ? value : JSON.stringify(value), LONGEST_VALUE);
}

function describe(change: Change, fields: string[] | undefined): string {
  const { kind, id, before, after } = change;
  const name = ["name", "title"]
    .map((field) => fieldOf(after ?? before, field))
    .find((value) => typeof value === "string");
  const record = name ? `${shown(name)} (${kind} ${shown(id)})` : `${kind} ${shown(id)}`;
  if (!after) return `${record}: removed`;
  if (!before)
    return [`${record}: added`, ...(fields ?? []).map((field) => `${field} ${shown(fieldOf(after, field))}`)].join(
      ", ",
    );
  const moved = changedFields(change).filter((field) => fields?.includes(field) ?? true);
  return `${record}: ${moved.map((field) => `${field} ${shown(fieldOf(before, field))} → ${shown(fieldOf(after, field))}`).join(", ")}`;
}

export function isHeld({ event, report }: Pick<News, "event" | "report">): boolean {
  return event === "run.ended" && report.state === "incomplete";
}

function headline(news: News): string {
  const { source, run, state } = news.report;
  const changes = `${news.total} ${news.total === 1 ? "change" : "changes"}`;
  if (news.event === "source.rolledBack") return `${source}: rolled back to run ${run}, with ${changes}`;
  if (isHeld(news)) return `${source}: run ${run} is held, and nothing was released`;
  return state === "cancelled" ? `${source}: run ${run} was cancelled` : `${source}: ${changes} in run ${run}`;
}

const ESCAPES: Record<ChatFormat, (line: string) => string> = {
  slack: (line) => line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
  discord: (line) => line.replace(/[\\*_~`|<>[\]]/g, "\\$&"),
  text: (line) => line,
};

function textOf(format: ChatFormat, news: News, fields: string[] | undefined): string {
  const safe = (line: string): string =>
    ESCAPES[format](
      printable(cut(line, LONGEST_LINE).replace(/[\s\x85]+/g, " ")).replaceAll("@", `@${ZERO_WIDTH_SPACE}`),
    );
  const reasons = isHeld(news) ? news.report.checks.filter(({ passed }) => !passed).map(({ detail }) => detail) : [];
  let text = safe(headline(news));
  let left = reasons.length + news.total;
  for (const item of [...reasons, ...news.changes.map((change) => describe(change, fields))]) {
    const longer = `${text}\n• ${safe(item)}`;
    if (longer.length > LONGEST_MESSAGE) break;
    text = longer;
    left -= 1;
  }
  return left > 0 ? `${text}\nand ${left} more` : text;
}

/** `fields` are those to show of each change. By default, all that changed. */
export function chatMessage(format: ChatFormat, news: News, fields?: string[]): { type: string; body: string } {
  const text = textOf(format, news, fields);
  if (format === "text") return { type: "text/plain; charset=utf-8", body: text };
  const message =
    format === "slack"
      ? { text, mrkdwn: false, parse: "none", unfurl_links: false, unfurl_media: false }
      : // The flag keeps links from being previewed.
        { content: text, allowed_mentions: { parse: [] }, flags: 4 };
  return { type: "application/json", body: JSON.stringify(message) };
}
