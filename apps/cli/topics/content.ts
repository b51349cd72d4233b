import { Option } from "commander";
import { JSON_OUTPUT, SOURCE, wholeNumber } from "../arguments.ts";
import type { CommandSet } from "../command-set.ts";

export function content({ command }: CommandSet): void {
  command(
    "extract",
    "print the main content of pages, documents or local files",
    "creel extract https://example.com/report.pdf --format text",
    async () => (await import("../commands/extract.ts")).extract,
  )
    .argument("[url...]", "URLs, or paths of HTML, PDF, Office, image or text files")
    .option("--list <file>", "a text or CSV file of more URLs")
    .addOption(
      new Option("-f, --format <format>", "what to print").choices(["markdown", "text", "json"]).default("markdown"),
    )
    .addOption(new Option("--engine <engine>", "how to fetch; http by default").choices(["http", "browser", "auto"]))
    .option("--selector <selector>", "only the elements that match this CSS selector")
    .option("--fresh", "ask the site, even where a response of the last 24 hours is stored")
    .option(...JSON_OUTPUT);
  command(
    "search",
    "search the text of the released records",
    'creel search https://example.com/docs/ "rate limit"',
    async () => (await import("../commands/search.ts")).search,
  )
    .argument(...SOURCE)
    .argument("<query...>", 'words and "phrases"; "or" joins choices, and -word leaves one out (write -- before it)')
    .option("--kind <kind>", "only records of this kind")
    .option("--limit <records>", "how many", wholeNumber, 10)
    .option(...JSON_OUTPUT);
  command(
    "mcp",
    "serve an agent over standard input and output, by the Model Context Protocol",
    "CREEL_DATA_DIR=~/.creel creel mcp",
    async () => (await import("../../mcp/main.ts")).serveMcp,
  );
}
