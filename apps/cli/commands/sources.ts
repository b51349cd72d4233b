import type { SourceFacts } from "../../../libs/control/sources.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import { listAllSources } from "../list-sources.ts";
import type { Session } from "../session.ts";
import { columns, print, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

function sourceText({ name, builtIn, description, params }: SourceFacts): string {
  const rows = params.map((param) => [
    `  ${param.name}${param.default === null ? "" : `=${param.default}`}`,
    [param.required && "(required)", param.description].filter(Boolean).join(" "),
  ]);
  const heading = `${name}${builtIn ? " (built in)" : ""}${description ? `: ${description}` : ""}`;
  return rows.length > 0 ? `${heading}\n${columns(rows)}` : heading;
}

export async function sources(session: Session, { json }: JsonOption): Promise<ExitStatus> {
  for (const source of await listAllSources(session)) await (json ? printJson(source) : print(sourceText(source)));
  return EXIT.ok;
}
