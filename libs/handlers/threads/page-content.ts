import type { EmittedRecord, PageResult } from "../../model/results.ts";
import { bareHost } from "../../model/scope.ts";
import { digest } from "../../util/digest.ts";
import { canonicalJson } from "../../util/json.ts";
import type { LoadedSource } from "./loaded-source.ts";

function watchedData({ records }: LoadedSource, { kind, data, version }: EmittedRecord): string {
  const ignored = records[kind]?.ignoreChanges ?? [];
  if (ignored.length === 0) return version;
  const fields = JSON.parse(data);
  for (const name of ignored) delete fields[name];
  return canonicalJson(fields);
}

/** The same for two readings of a page unless its records or links differ, in other than order or ignored fields. */
export function contentOf(source: LoadedSource, url: string, { records, links }: PageResult): string {
  const given = records.filter(({ cites }) => !cites).map((record) => record.record + watchedData(source, record));
  // Links that may be out of scope, as those of advertisements are, come and go with no change of the page.
  const ownHost = bareHost(new URL(url));
  const inScope = links.filter(({ host = ownHost }) => host === ownHost);
  return digest([...given, ...inScope.map(({ key }) => key)].sort().join());
}
