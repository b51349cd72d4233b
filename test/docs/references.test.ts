import type { Command } from "commander";
import { expect, test } from "vitest";
import { buildProgram } from "../../apps/cli/program.ts";
import { settingsSchema } from "../../libs/util/settings.ts";

const GENERATED = "<!-- Made from the code by: npx vitest run test/docs -u -->";

function helpOf(command: Command): string {
  let text = "";
  command.configureOutput({
    writeOut: (part) => (text += part),
    getOutHelpWidth: () => 110,
    getOutHasColors: () => false,
  });
  command.outputHelp();
  return text.trimEnd();
}

function everyCommand(command: Command, name: string): [string, Command][] {
  return [[name, command], ...command.commands.flatMap((child) => everyCommand(child, `${name} ${child.name()}`))];
}

const commands = everyCommand(
  buildProgram(() => {}),
  "creel",
);

test.each(commands)("the help of %s has an example", (name, command) => {
  expect(helpOf(command)).toMatch(new RegExp(`Examples?:\\n.*${name.split(" ").slice(0, 2).join(" ")}`));
});

test("the command reference is that of the code", async () => {
  const sections = commands.map(([name, command]) => `## ${name}\n\n\`\`\`text\n${helpOf(command)}\n\`\`\``);
  const introduction =
    "Results go to standard output, and progress to standard error. With `--json`, standard output is JSON only: one\n" +
    "document, or one a line for a list. [Runs](runs.md) has the exit statuses.";
  await expect(`${["# Commands", GENERATED, introduction, ...sections].join("\n\n")}\n`).toMatchFileSnapshot(
    "../../docs/commands.md",
  );
});

test("the settings reference is that of the code", async () => {
  const rows = Object.entries(settingsSchema.shape).map(([name, schema]) => `| \`${name}\` | ${schema.description} |`);
  const introduction =
    "Settings are environment variables. With none set, Creel runs embedded. An empty one counts as unset. Creel also reads the usual [proxy variables](engines.md#proxies).";
  const table = ["| Variable | Meaning |", "|---|---|", ...rows].join("\n");
  await expect(`${["# Settings", GENERATED, introduction, table].join("\n\n")}\n`).toMatchFileSnapshot(
    "../../docs/settings.md",
  );
});
