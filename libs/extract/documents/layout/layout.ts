import { withAlignedTables } from "./aligned-tables.ts";
import { blocksOf, type PlacedLine } from "./blocks.ts";
import { columnsOf } from "./columns.ts";
import { linesOf, withDropCapsRaised } from "./lines.ts";
import { isRightToLeft, mirrored } from "./right-to-left.ts";
import { withRuledTables } from "./ruled-tables.ts";
import { runningHeadsOf } from "./running-heads.ts";
import { boundsOf, type Sheet, usualSize } from "./sheet.ts";
import { type Written, writeBlocks } from "./write-blocks.ts";

/** Reads the pages of a document as a person would. */
export function readSheets(drawn: Sheet[]): Written {
  const all = drawn.flatMap(({ runs }) => runs);
  const prose = all.filter(({ isMonospaced }) => !isMonospaced);
  const bodySize = usualSize(prose.some(({ text }) => text.length > 40) ? prose : all);
  const sheets = drawn.map((given) => {
    const isMirrored = isRightToLeft(given);
    const sheet = isMirrored ? mirrored(given) : given;
    return { ...sheet, isMirrored, runs: withDropCapsRaised(withRuledTables(sheet, isMirrored)) };
  });
  const running = runningHeadsOf(sheets, bodySize);
  const turnedBefore = new Set<string>();
  const lines = sheets.flatMap(({ number: page, runs, turned, width, isMirrored }): PlacedLine[] => {
    const columns = columnsOf(
      runs.filter((run) => !running.has(run)),
      isMirrored,
    );
    const upright = columns.flatMap((column) => {
      // A page of short lines shows nothing of its margin.
      const columnRight = Math.max(boundsOf(column).right, columns.length === 1 ? 0.7 * width : 0);
      return withAlignedTables(linesOf(column, isMirrored)).map((line) => ({ ...line, page, columnRight }));
    });
    // A watermark is given once.
    const others = turned.flatMap((group) => linesOf(group, false)).filter(({ text }) => !turnedBefore.has(text));
    for (const { text } of others) turnedBefore.add(text);
    return [
      ...upright,
      ...others.map((line) => ({ ...line, size: bodySize, isBold: false, page, columnRight: Infinity })),
    ];
  });
  return writeBlocks(blocksOf(lines, bodySize));
}
