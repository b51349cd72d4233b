import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { NAME_PATTERN } from "../../../libs/handlers/source/definition.ts";
import { bareHost } from "../../../libs/model/scope.ts";
import { type Plan, sourceText } from "../../../libs/tools/new/plan.ts";
import { blankPlan, type Look, propose } from "../../../libs/tools/new/propose.ts";
import { CreelError, codeOf, messageOf, UsageError } from "../../../libs/util/errors.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import { fetchedPage, httpUrl } from "../open-page.ts";
import type { Session } from "../session.ts";
import { print, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

async function planFor(session: Session, url: string): Promise<Plan> {
  const page = await fetchedPage(session, url);
  const look: Look = (other) =>
    fetchedPage(session, other).catch((error) => {
      if (!(error instanceof CreelError)) throw error;
      if (!other.endsWith("/robots.txt")) session.screen.warn({}, error.message);
      return undefined;
    });
  // A redirect to another host could lead out of the source's scope.
  return propose(page, bareHost(new URL(page.url)) === bareHost(new URL(url)) ? url : page.url, look);
}

export async function newSource(
  session: Session,
  given: string,
  url: string | undefined,
  { json }: JsonOption,
): Promise<ExitStatus> {
  const name = given.replace(/\.ts$/, "");
  if (!NAME_PATTERN.test(name))
    throw new UsageError(
      `"${given}" cannot name a source. Use letters, digits, ".", "_" and "-", as in "creel new shop URL"`,
    );
  const file = `${name}.ts`;
  const taken = new UsageError(`${file} exists already. Choose another name, or move it away`);
  if (existsSync(file)) throw taken;

  const plan = url === undefined ? blankPlan() : await planFor(session, httpUrl(url));
  await writeFile(file, sourceText(name, plan), { flag: "wx" }).catch((error) => {
    throw codeOf(error) === "EEXIST" ? taken : new CreelError(`Cannot write ${file}: ${messageOf(error)}`);
  });
  const { findings } = plan;
  const edits = url === undefined ? "your start URL and your contact" : "your contact";
  const lines = [
    ...(findings.length > 0 ? ["Found:", ...findings.map((finding) => `  ${finding}`), ""] : []),
    `Wrote ${file}. Put ${edits} in it, and then:`,
    `  creel run ${file} --out ${name}.jsonl`,
  ];
  await (json ? printJson({ file, findings }) : print(lines.join("\n")));
  return EXIT.ok;
}
