/** Traces stack frames in a bundle's code back to the source's own files. */
import { SourceMap } from "node:module";
import { dirname, resolve } from "node:path";
import querystring from "node:querystring";
import type { Bundle } from "./bundle.ts";

/** A line and a column in a bundle's code, counted from 0. */
export type Frame = [line: number, column: number];

const FRAME = /^\s+at .*?(creel-source-\d+):(\d+):(\d+)\)?$/gm;

const bundles = new Map<string, Bundle>();

/** The bundle's code, under a short name by which its frames can be told in a stack. */
export function traceableCode(bundle: Bundle): string {
  const name = `creel-source-${bundles.size}`;
  bundles.set(name, bundle);
  return `${bundle.code}\n//# sourceURL=${name}`;
}

/** Innermost first. */
export function framesIn(stack = ""): { bundle: Bundle; frame: Frame }[] {
  return [...stack.matchAll(FRAME)].flatMap(([, name = "", line, column]) => {
    const bundle = bundles.get(name);
    return bundle ? [{ bundle, frame: [Number(line) - 1, Number(column) - 1] }] : [];
  });
}

/** Counted from 0, as the frame is. */
export function placeOf(
  { map, file }: Bundle,
  frame: Frame,
): { file: string; line: number; column: number } | undefined {
  const entry = new SourceMap(JSON.parse(map)).findEntry(...frame);
  if (!("originalSource" in entry)) return undefined;
  return {
    file: resolve(dirname(file), querystring.unescape(entry.originalSource)),
    line: entry.originalLine,
    column: entry.originalColumn,
  };
}
