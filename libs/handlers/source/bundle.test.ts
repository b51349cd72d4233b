import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { bundleSource } from "./bundle.ts";

const folder = mkdtempSync(join(tmpdir(), "creel-bundle-"));
afterAll(() => rmSync(folder, { recursive: true }));

const CODE = 'export default "Café";\n';

function bundleOf(text, encoding) {
  writeFileSync(join(folder, "shop.ts"), text, encoding);
  return bundleSource(join(folder, "shop.ts"));
}

test.each(["utf8", "utf16le"])("a source that Windows saved as %s is the same code", async (encoding) => {
  const { code, version } = await bundleOf(CODE, "utf8");
  expect(await bundleOf(`\ufeff${CODE.replace("\n", "\r\n")}`, encoding)).toMatchObject({ code, version });
});

test("letters in an unknown encoding are refused, except in comments", async () => {
  await expect(bundleOf(CODE, "latin1")).rejects.toThrow(/shop\.ts has letters that are not in UTF-8/);
  expect((await bundleOf("// Café\nexport default 42;", "latin1")).code).toContain("42");
});
