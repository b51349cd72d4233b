import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { builtPath } from "../util/package.ts";

test("a cache is used, grows, and is passed over where it is damaged, stale or cannot be written", () => {
  const folder = mkdtempSync(join(tmpdir(), "creel-cache-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "script.js");
  const run = (module = 1) => {
    const program = `
      import { setFlagsFromString } from "node:v8";
      import { CachedScript } from "${pathToFileURL(builtPath("libs/runtime/code-cache.js"))}";
      const { script, noteModule } = new CachedScript(process.argv[1]);
      setFlagsFromString("--wasm-tiering-budget=5000");
      noteModule(${module});
      console.log(script.runInThisContext()(), script.cachedDataRejected === false ? "cached" : "compiled");`;
    return execFileSync(process.execPath, ["--input-type=module", "-e", program, file], { encoding: "utf8" }).trim();
  };

  writeFileSync(file, '() => "old"');
  expect(run()).toBe("old compiled");
  const cache = join(folder, "cache", readdirSync(join(folder, "cache"))[0]);
  const savedAt = statSync(cache).mtimeMs;
  expect([run(), statSync(cache).mtimeMs]).toEqual(["old cached", savedAt]);
  expect(run(2)).toBe("old cached");
  expect(statSync(cache).mtimeMs).toBeGreaterThan(savedAt);

  // V8 itself compares only the scripts' lengths.
  writeFileSync(file, '() => "new"');
  expect(run()).toBe("new compiled");
  writeFileSync(cache, readFileSync(cache).fill(0, 100, 200));
  expect([run(), run()]).toEqual(["new compiled", "new cached"]);

  rmSync(join(folder, "cache"), { recursive: true });
  writeFileSync(join(folder, "cache"), "");
  expect(run()).toBe("new compiled");
});
