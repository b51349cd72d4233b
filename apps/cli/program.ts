/** The command line. It imports no command before that is run, so that `--help` is quick. */
import { Command } from "commander";
import { CREEL_VERSION } from "../../libs/util/package.ts";
import { type CommandSet, commandSet } from "./command-set.ts";
import type { ExitStatus } from "./exit-status.ts";
import { accessCommands } from "./topics/access.ts";
import { authoring } from "./topics/authoring.ts";
import { content } from "./topics/content.ts";
import { crawling } from "./topics/crawling.ts";
import { domainCommands } from "./topics/domains.ts";
import { operating } from "./topics/operating.ts";
import { reading } from "./topics/reading.ts";
import { backfillCommands, scheduleCommands } from "./topics/scheduling.ts";
import { services } from "./topics/services.ts";
import { starting } from "./topics/starting.ts";

/** The topics, under their headings in the help. */
const TOPICS: [heading: string, declare: (commands: CommandSet) => void][] = [
  ["Starting:", starting],
  ["Crawling:", crawling],
  ["Reading:", reading],
  ["Content:", content],
  ["Authoring:", authoring],
  ["Operating:", operating],
  ["Operating:", backfillCommands],
  ["Operating:", scheduleCommands],
  ["Operating:", domainCommands],
  ["Operating:", accessCommands],
  ["Services:", services],
];

export function buildProgram(onExit: (status: ExitStatus) => void): Command {
  const program = new Command("creel")
    .description("Crawls sites into records: on a laptop with no server, or as a fleet.")
    .version(CREEL_VERSION)
    .exitOverride()
    .showHelpAfterError("(add --help for the usage)")
    .addHelpText("after", "\nExample:\n  creel run shop.ts --out products.csv");

  for (const [heading, declare] of TOPICS) declare(commandSet(program.commandsGroup(heading), onExit));
  return program;
}
