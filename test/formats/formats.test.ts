import { readFileSync } from "node:fs";
import { join } from "node:path";
import { extract } from "tar/extract";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, Workspace } from "../support/creel.ts";

const RELEASED_FORMATS = [1];

test.each(RELEASED_FORMATS)("a data directory of format %i opens whole", async (format) => {
  const creel = new Workspace();
  onTestFinished(() => creel.close());
  await extract({ file: join(import.meta.dirname, `format-${format}.tgz`), cwd: creel.dir });
  const expected = JSON.parse(readFileSync(join(creel.dir, "expected.json"), "utf8"));
  expect(await creel.lines(["export", "shop"])).toMatchObject(expected.records);
  expect(await creel.lines(["changes", "shop"])).toMatchObject(expected.changes);
  expect(await creel.lines(["failures", "shop"])).toMatchObject(expected.failures);
  expect(await creel.lines(["runs", "shop"])).toMatchObject(expected.runs);
  expect(await creel.json(["reparse", join(ROOT, "examples/shop.ts")], 3)).toMatchObject({
    records: { unchanged: 4 },
    failed: { blocked: 1 },
  });
});
