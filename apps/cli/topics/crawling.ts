import { InvalidArgumentError } from "commander";
import { JSON_OUTPUT, OUT, PARAM, RUN, SOURCE } from "../arguments.ts";
import type { CommandSet } from "../command-set.ts";

const crawl = () => import("../commands/crawl.ts");

function decimal(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError("Expected a number.");
  return Number(text);
}

export function crawling({ command }: CommandSet): void {
  command(
    "run",
    "crawl a source, or resume its open run",
    "creel run shop.ts --param site=https://shop.example --out products.csv",
    async () => (await crawl()).run,
  )
    .argument(...SOURCE)
    .option(...PARAM)
    .option("--max-pages <n>", "request at most this many pages", decimal)
    .option("--max-depth <n>", "follow at most this many links from a start URL", decimal)
    .option("--rate <r>", "requests a second to each domain", decimal)
    .option("--concurrency <n>", "requests in flight to each domain", decimal)
    .option("--encoding <name>", "the encoding of pages that declare none, or the wrong one")
    .option(...OUT)
    .option(...JSON_OUTPUT);
  command(
    "add",
    "add requests to the open run, or start a partial run of just those",
    "creel add shop.ts https://shop.example/p/17 --handler product",
    async () => (await import("../commands/add.ts")).add,
  )
    .argument(...SOURCE)
    .argument("[url...]", "the pages to request")
    .option("--handler <name>", 'the handler that reads them, in place of "parse"')
    .option("--data <json>", "the data that the handler gets")
    .option("--list <file>", "a text or CSV file of URLs, whose other columns become data")
    .option("--column <name>", "the list's column that holds the URLs")
    .option(...PARAM)
    .option(...JSON_OUTPUT);
  command(
    "import",
    "run a source over WARC or WACZ files, with no network",
    "creel import shop.ts shop.warc.gz --out products.csv",
    async () => (await import("../commands/import.ts")).importArchive,
  )
    .argument(...SOURCE)
    .argument("<file...>", "the files of one archive")
    .option("--handler <name>", "the handler that gets the pages which no link leads to")
    .option(...PARAM)
    .option(...OUT)
    .option(...JSON_OUTPUT);
  command(
    "sources",
    "list the known and built-in sources, with their params",
    "creel sources",
    async () => (await import("../commands/sources.ts")).sources,
  ).option(...JSON_OUTPUT);
  command(
    "retry",
    "run the latest run's failures again, or crawl afresh if only a check failed",
    "creel retry shop",
    async () => (await crawl()).retry,
  )
    .argument(...SOURCE)
    .option(...RUN)
    .option(...OUT)
    .option(...JSON_OUTPUT);
  command(
    "logout",
    "forget a source's kept login, and its count of failed ones",
    "creel logout club",
    async () => (await import("../commands/logout.ts")).logout,
  )
    .argument(...SOURCE)
    .option(...JSON_OUTPUT);
  command(
    "reparse",
    "parse the latest ended run's stored responses again, with no network",
    "creel reparse shop.ts --dry-run",
    async () => (await import("../commands/reparse.ts")).reparse,
  )
    .argument(...SOURCE)
    .option(...PARAM)
    .option("--dry-run", "keep nothing, and show what would change")
    .option("--watch", "with --dry-run, do so again at each save of the source")
    .option(...OUT)
    .option(...JSON_OUTPUT);
}
