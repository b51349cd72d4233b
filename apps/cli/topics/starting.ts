import { JSON_OUTPUT } from "../arguments.ts";
import type { CommandSet } from "../command-set.ts";

export function starting({ command }: CommandSet): void {
  command(
    "new",
    "write a source, with handlers proposed from a page",
    "creel new shop https://shop.example/catalog",
    async () => (await import("../commands/new.ts")).newSource,
  )
    .argument("<name>", "the source's name; its file is NAME.ts")
    .argument("[url]", "a page, feed, sitemap or JSON API to look at")
    .option(...JSON_OUTPUT);
  command(
    "shell",
    "try selectors on a page, in a REPL",
    "creel shell https://shop.example/catalog",
    async () => (await import("../commands/shell.ts")).shell,
  )
    .argument("<url>", "a URL, which is fetched unless it is stored, or a local file")
    .option("--source <source>", "only what this source has stored")
    .option("--encoding <name>", "read the page in this encoding, as a source's field of that name does")
    .option("--fresh", "ask the site, even where a response is stored");
}
