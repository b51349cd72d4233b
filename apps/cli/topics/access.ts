import { Option } from "commander";
import { ROLES } from "../../../libs/model/access.ts";
import { JSON_OUTPUT, wholeNumber } from "../arguments.ts";
import type { CommandSet } from "../command-set.ts";

const access = () => import("../commands/access.ts");

export function accessCommands({ command: single, family }: CommandSet): void {
  const example = "creel tokens create shop-team --role operate --source shop";
  const { command } = family("tokens", "make, list and revoke the API's named tokens", example, "list");
  command("list", "list the tokens (the default)", "creel tokens", async () => (await access()).list).option(
    ...JSON_OUTPUT,
  );
  command("create", "make a token, and print its secret this once", example, async () => (await access()).create)
    .argument("<name>", "what the audit list calls it")
    .addOption(new Option("--role <role>", "what it may do").choices(ROLES).default("read"))
    .option("--source <source>", "a source that it is for; may be repeated", (given, earlier: string[] = []) => [
      ...earlier,
      ...given.split(",").map((name) => name.trim()),
    ])
    .option("--all-sources", "it is for every source, and for the fleet as a whole")
    .option("--expires-in <length>", "such as 90d, in place of never")
    .option(...JSON_OUTPUT);
  command("revoke", "end a token at once", "creel tokens revoke shop-team", async () => (await access()).revoke)
    .argument("<name>", "the token's name")
    .option(...JSON_OUTPUT);
  single(
    "audit",
    "list who changed what, newest first",
    "creel audit shop --within 7d",
    async () => (await access()).audit,
  )
    .argument("[source]", "only what concerns this source")
    .option("--actor <actor>", "such as token:shop-team")
    .option("--action <action>", "such as pauseRun, or pause for every kind of pause")
    .option("--run <run>", "only what was done to that run")
    .option("--within <length>", "only this long back, such as 7d")
    .option("--limit <entries>", "at most that many", wholeNumber, 100)
    .option(...JSON_OUTPUT);
}
