/** What the authoring commands need: pages from the coordinator, and a source's code from this machine. */
import { buffer } from "node:stream/consumers";
import type { CatalogEntry } from "../../libs/handlers/threads/catalog.ts";
import type { StoredPage } from "../../libs/ledger/reports/stored-pages.ts";
import type { HandlerInput } from "../../libs/tools/runner.ts";
import { UsageError } from "../../libs/util/errors.ts";
import type { Session } from "./session.ts";

export async function localSource(session: Session, argument: string): Promise<CatalogEntry> {
  const { name, entry } = await session.source(argument);
  if (entry) return entry;
  if (session.settings.CREEL_SOURCES) return session.code.catalog.named(name);
  throw new UsageError(`This command works on a source's own code: give the path of its file, and not "${name}"`);
}

export function pagesOf(session: Session, run: string): Promise<StoredPage[]> {
  return session.ask(async (client) => {
    const pages: StoredPage[] = [];
    for await (const page of (await client.lines("exportPages", { run })).items) pages.push(page);
    return pages;
  });
}

export async function loadPage(session: Session, { handler, data, response }: StoredPage): Promise<HandlerInput> {
  const bodyOf = (sha256: string) => session.ask(async (client) => buffer(await client.open("getBody", { sha256 })));
  const listOf = async (sha256?: string) => (sha256 ? JSON.parse(String(await bodyOf(sha256))) : undefined);
  const { engine, attachments, sha256, ...head } = response;
  const rendered =
    engine === "browser"
      ? { captured: await listOf(attachments?.captured), evaluated: await listOf(attachments?.evaluated) }
      : undefined;
  return { handler, data, response: head, body: await bodyOf(sha256), rendered };
}
