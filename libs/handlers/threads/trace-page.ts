import type { ParentNode } from "domhandler";
import { type Query, watchingQueries } from "../../extract/page/queries.ts";
import { findElements } from "../../extract/page/tree.ts";
import { framesIn } from "../source/frames.ts";
import { handlePage } from "./handle-page.ts";
import type { LoadedSource } from "./loaded-source.ts";
import type { PageTask, TracedQuery } from "./protocol.ts";

const MAX_QUERIES = 2000;

export async function tracePage(
  source: LoadedSource,
  task: PageTask,
  params: unknown,
  swaps: Map<string, Query>,
): Promise<TracedQuery[]> {
  const traced: TracedQuery[] = [];
  let positions: Map<ParentNode, number> | undefined;
  function watch(query: Query, scope: ParentNode): Query {
    if (traced.length === MAX_QUERIES) return query;
    // Taken at the first query, before the handler can have changed the tree.
    positions ??= new Map(findElements(rootOf(scope), () => true).map((element, index) => [element, index]));
    const frames = framesIn(new Error().stack).map(({ frame }) => frame);
    const id = JSON.stringify([query, frames]);
    const position = scope.type === "root" ? -1 : positions.get(scope);
    if (position !== undefined) traced.push({ id, query, frames, scope: position });
    return swaps.get(id) ?? query;
  }
  await watchingQueries(watch, () => handlePage(source, task, params));
  return traced;
}

function rootOf(node: ParentNode): ParentNode {
  return node.parent ? rootOf(node.parent) : node;
}
