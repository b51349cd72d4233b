import { InvalidArgumentError } from "commander";
import { JSON_OUTPUT } from "../arguments.ts";
import type { CommandSet } from "../command-set.ts";

const domains = () => import("../commands/domains.ts");

function rate(text: string): number {
  const perSecond = Number(text.replace(/\/s$/, ""));
  if (!(Number.isFinite(perSecond) && perSecond > 0))
    throw new InvalidArgumentError("Expected requests a second, such as 0.5.");
  return perSecond;
}

export function domainCommands({ family }: CommandSet): void {
  const summary = "see each domain's rate, backlog and errors; slow, pause or block one";
  const { command } = family("domains", summary, "creel domains slow shop.example 0.5", "list");
  command(
    "list",
    "list domains, or show one (the default)",
    "creel domains shop.example",
    async () => (await domains()).list,
  )
    .argument("[domain]", "a host or a URL")
    .option("--active", "only those with an open run, or a limit, pause or block")
    .option(...JSON_OUTPUT);
  const control = (name: "slow" | "pause" | "block" | "clear", does: string, rest = "") =>
    command(name, does, `creel domains ${name} shop.example${rest}`, async () => (await domains())[name])
      .argument("<domain>", "a host or a URL")
      .option(...JSON_OUTPUT);
  const limit = (...what: Parameters<typeof control>) =>
    control(...what).option("--host-only", "for a public suffix such as github.io: only that one host is meant");
  limit("slow", "limit a domain for every source", " 0.5").argument("<rate>", "requests a second", rate);
  limit("pause", "send a domain nothing; its requests wait", " --for 2h").option(
    "--for <length>",
    "such as 30m, in place of until it is cleared",
  );
  limit("block", "send a domain nothing; its requests fail", ' --reason "asked by its owner"').option(
    "--reason <text>",
    "shown with each failure",
  );
  control("clear", "lift a limit, a pause and a block");
}
