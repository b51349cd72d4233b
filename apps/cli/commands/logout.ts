import { EXIT, type ExitStatus } from "../exit-status.ts";
import type { Session } from "../session.ts";
import { print, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

export async function logout(session: Session, argument: string, { json }: JsonOption): Promise<ExitStatus> {
  const { source } = await session.runOf(await session.source(argument), undefined);
  const forgotten = await session.call("logOut", { source });
  const { sessions, failedLogins } = forgotten;
  const text = `Forgot ${sessions} kept and ${failedLogins} failed login(s). The next run of ${source} logs in anew.`;
  await (json ? printJson(forgotten) : print(text));
  return EXIT.ok;
}
