import { relative } from "node:path";
import type { CatalogEntry } from "../../../libs/handlers/threads/catalog.ts";
import type { StoredPage } from "../../../libs/ledger/reports/stored-pages.ts";
import { checkAll, type FixtureCheck, saveFixture } from "../../../libs/tools/fixtures/check.ts";
import { fixtureFolder } from "../../../libs/tools/fixtures/files.ts";
import { spread } from "../../../libs/tools/sample.ts";
import { NotFoundError, UsageError } from "../../../libs/util/errors.ts";
import { groupBy } from "../../../libs/util/group-by.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import type { Session } from "../session.ts";
import { loadPage, localSource, pagesOf } from "../stored-pages.ts";
import { figure, print, printJson, shorten } from "../terminal.ts";
import type { RunOption } from "./options.ts";

const PAGES_PER_HANDLER = 3;
const DIFFERENCES_SHOWN = 20;

interface TestOptions extends RunOption {
  save?: boolean;
  update?: boolean;
}

function choose(pages: StoredPage[], urls: string[], run: string): StoredPage[] {
  if (pages.length === 0) throw new NotFoundError(`Run ${run} stored no page`);
  if (urls.length === 0) {
    return [...groupBy(pages, ({ handler }) => handler).values()].flatMap((group) => spread(group, PAGES_PER_HANDLER));
  }
  return urls.flatMap((written) => {
    const wanted = URL.parse(written)?.href.replace(/#.*/, "");
    if (!wanted) throw new UsageError(`"${written}" is not a whole URL`);
    const found = pages.filter(({ url, response }) => url === wanted || response.url === wanted);
    if (found.length === 0) throw new NotFoundError(`Run ${run} has no stored page at ${wanted}. "creel why" says why`);
    return found;
  });
}

async function save(session: Session, entry: CatalogEntry, urls: string[], options: TestOptions): Promise<ExitStatus> {
  const { run, params } = await session.runOf({ name: entry.settings.name }, options.run);
  const saved = [];
  for (const page of choose(await pagesOf(session, run), urls, run)) {
    const fixture = await saveFixture(session.code.threadPool, entry, params, await loadPage(session, page));
    if (fixture.isFaulty) session.screen.warn({}, `${fixture.name} expects an error or a rejected record`);
    saved.push(fixture.name);
  }
  const folder = relative(".", fixtureFolder(entry.bundle.file));
  const lines = [`Saved ${figure(saved.length)} fixtures in ${folder}:`, ...saved.map((name) => `  ${name}`)];
  await (options.json ? printJson({ folder, saved }) : print(lines.join("\n")));
  return EXIT.ok;
}

function checkLines({ name, url, differences }: FixtureCheck): string[] {
  const side = (value: unknown): string => (value === undefined ? "nothing" : shorten(value, 200));
  const more = differences.length - DIFFERENCES_SHOWN;
  return [
    `${name} (${url})`,
    ...differences
      .slice(0, DIFFERENCES_SHOWN)
      .map(({ path, expected, actual }) => `  ${path}: expected ${side(expected)}, got ${side(actual)}`),
    ...(more > 0 ? [`  and ${figure(more)} more, which --json lists`] : []),
  ];
}

export async function test(
  session: Session,
  argument: string,
  urls: string[],
  options: TestOptions,
): Promise<ExitStatus> {
  if (options.save && options.update) throw new UsageError("Give either --save or --update");
  if (!options.save && (urls.length > 0 || options.run)) throw new UsageError("URLs and --run go with --save");
  const entry = await localSource(session, argument);
  if (options.save) return save(session, entry, urls, options);

  const updated = options.update ?? false;
  const fixtures = await checkAll(session.code.threadPool, entry.bundle, { update: updated });
  const differing = fixtures.filter(({ differences }) => differences.length > 0);
  const passed = updated || differing.length === 0;
  const share = `${figure(differing.length)} of ${figure(fixtures.length)} fixtures`;
  const verdict = passed
    ? `All ${figure(fixtures.length)} fixtures pass.`
    : `${share} differ. If that is meant, add --update.`;
  const lines = [...differing.flatMap(checkLines), updated ? `Updated ${share}.` : verdict];
  await (options.json ? printJson({ passed, updated, fixtures }) : print(lines.join("\n")));
  return passed ? EXIT.ok : EXIT.incomplete;
}
