import { buffer } from "node:stream/consumers";
import { Page } from "../../libs/extract/page/page.ts";
import { isHttp } from "../../libs/model/scope.ts";
import { CreelError, UsageError } from "../../libs/util/errors.ts";
import type { Session } from "./session.ts";

export function httpUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !isHttp(url)) throw new UsageError(`"${text}" is not a URL that begins with http:// or https://`);
  if (url.username || url.password)
    throw new UsageError(
      'This command takes no user name or password in a URL. Save the page as a file for "creel shell"',
    );
  url.hash = "";
  return url.href;
}

export async function storedPage(session: Session, url: string, source?: string): Promise<Page | undefined> {
  const { response } = session.hasData ? await session.call("findResponse", { url, source }) : { response: null };
  const sha256 = response?.sha256;
  if (!sha256) return undefined;
  const bytes = await session.ask(async (client) => buffer(await client.open("getBody", { sha256 })));
  return new Page({ ...response, fetchedAt: new Date(response.fetchedAt), bytes });
}

/** Fetches as any run does: by robots.txt, the rate limit and the address guard, and into the store. */
export async function fetchedPage(session: Session, url: string): Promise<Page> {
  await session.prepare({ name: "pages" });
  const [outcome] = (await session.call("extract", { urls: [url], fresh: true })).items;
  if (outcome && "error" in outcome) throw new CreelError(`${url}: ${outcome.error}`);
  const page = await storedPage(session, url);
  if (!page) throw new CreelError(`${url} was fetched, but its response is not in the store`);
  return page;
}
