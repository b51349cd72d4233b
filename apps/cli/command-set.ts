import type { Command } from "commander";
import { EXIT, type ExitStatus } from "./exit-status.ts";
import type { Session } from "./session.ts";

/** Commander hands over a command's arguments and then its options, which only the command itself can type. */
type Action = (session: Session, ...given: never[]) => Promise<ExitStatus>;

/** What a topic declares its commands with. Each loads its code only when it is run. */
export interface CommandSet {
  command(name: string, summary: string, example: string, load: () => Promise<Action>): Command;
  service(name: string, summary: string, load: () => Promise<() => Promise<void>>): Command;
  /** A command made of others, of which `byDefault` runs where none is named. */
  family(name: string, summary: string, example: string, byDefault: string): CommandSet;
}

export function commandSet(parent: Command, onExit: (status: ExitStatus) => void, byDefault?: string): CommandSet {
  const add = (name: string, summary: string, example: string): Command =>
    parent
      .command(name, { isDefault: name === byDefault })
      .description(summary)
      .addHelpText("after", `\nExample:\n  ${example}`);
  return {
    command: (name, summary, example, load) =>
      add(name, summary, example).action(async (...given: unknown[]) => {
        const [{ Session }, action] = await Promise.all([import("./session.ts"), load()]);
        const session = new Session();
        onExit(await action(session, ...(given as never[])).finally(() => session.close()));
      }),
    service: (name, summary, load) =>
      add(name, summary, `CREEL_SOURCES=my-sources creel ${name}`).action(async () => {
        await (await load())();
        onExit(EXIT.ok);
      }),
    family: (name, summary, example, first) => commandSet(add(name, summary, example), onExit, first),
  };
}
