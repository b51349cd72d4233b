import { allOf } from "../../libs/control/api/paging.ts";
import { builtInSources, factsOf, type SourceFacts } from "../../libs/control/sources.ts";
import type { Session } from "./session.ts";

/** The sources that are known, and then the built-in ones that none of those hides. It makes no data directory. */
export async function listAllSources(session: Session): Promise<SourceFacts[]> {
  const { catalog } = session.code;
  const known: SourceFacts[] = [];
  if (session.hasData) {
    const sources = allOf((cursor) => session.call("listSources", { cursor }));
    for await (const { name, builtIn, description, params } of sources)
      known.push({ name, builtIn, description, params });
  } else {
    known.push(...(await catalog.scan()).entries.map(({ settings }) => factsOf(settings.name, settings, false)));
  }
  const builtIn = session.isFleet
    ? (await session.call("listBuiltInSources", {})).items
    : await builtInSources(catalog);
  return [...known, ...builtIn.filter(({ name }) => !known.some((source) => source.name === name))];
}
