import { fileURLToPath } from "node:url";
import { Page } from "../../../libs/extract/page/page.ts";
import { encoding as encodingLabel } from "../../../libs/handlers/source/option-schemas.ts";
import { CreelError, messageOf, NotFoundError, UsageError } from "../../../libs/util/errors.ts";
import { validate } from "../../../libs/util/validate.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import { readAsResponse } from "../extract-file.ts";
import { fetchedPage, httpUrl, storedPage } from "../open-page.ts";
import { explore } from "../repl.ts";
import type { Session } from "../session.ts";
import { formatBytes } from "../terminal.ts";

const MAX_FILE_BYTES = 32 * 2 ** 20;

interface ShellOptions {
  source?: string;
  fresh?: boolean;
  encoding?: string;
}

async function filePage(path: string): Promise<Page> {
  try {
    return new Page(await readAsResponse(path, MAX_FILE_BYTES));
  } catch (error) {
    throw new CreelError(`${path}: ${messageOf(error)}`);
  }
}

async function open(
  session: Session,
  target: string,
  { source, fresh }: ShellOptions,
): Promise<[Page, origin: string]> {
  if (source !== undefined && fresh)
    throw new UsageError("--source reads the store and --fresh asks the site: give one of them");
  if (target.startsWith("file:///")) return [await filePage(fileURLToPath(target)), "a file"];
  if (!target.includes("://")) return [await filePage(target), "a file"];

  const url = httpUrl(target);
  const name = source === undefined ? undefined : (await session.source(source)).name;
  const stored = fresh ? undefined : await storedPage(session, url, name);
  if (stored) return [stored, `stored at ${stored.fetchedAt.toISOString()}`];
  if (name)
    throw new NotFoundError(`"${name}" has stored no response to a GET of ${url}. Leave out --source to fetch it`);
  return [await fetchedPage(session, url), "fetched now"];
}

export async function shell(session: Session, target: string, options: ShellOptions): Promise<ExitStatus> {
  const encoding = options.encoding === undefined ? undefined : validate(encodingLabel, options.encoding, "--encoding");
  const [opened, origin] = await open(session, target, options);
  const { url, status, headers, fetchedAt, bytes } = opened;
  const page = encoding ? new Page({ url, status, headers, fetchedAt, bytes, encoding }) : opened;
  // Other commands need the data directory while this one waits for input.
  await session.close();
  session.screen.say(`page is ${page.url} (HTTP ${page.status}, ${formatBytes(page.bytes.length)}, ${origin})`);
  if (process.stdin.isTTY)
    session.screen.say('Try page.text("h1"), page.all("a") or await page.article(). Ctrl-D ends it');
  await explore(page);
  return EXIT.ok;
}
