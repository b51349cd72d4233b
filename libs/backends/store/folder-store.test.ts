import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeEach, expect, test } from "vitest";
import { ServiceError } from "../../util/errors.ts";
import { FolderStore } from "./folder-store.ts";

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "creel-folder-"));
});
afterEach(() => rmSync(folder, { recursive: true }));

const files = () => readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());

function nodeArguments(script) {
  const setUp = `import { FolderStore } from "${new URL("folder-store.ts", import.meta.url)}";
    const store = new FolderStore(${JSON.stringify(folder)});`;
  return ["--import=tsx", "--input-type=module", "-e", setUp + script];
}

test("removes what a killed process left unfinished", async () => {
  const child = spawn(
    process.execPath,
    nodeArguments(`await store.put("whole", Buffer.from("x")); await store.put("part", process.stdin);`),
  );
  await expect.poll(() => files().length, { timeout: 30_000 }).toBe(2);
  child.kill("SIGKILL");
  await once(child, "exit");
  await new FolderStore(folder).check();
  expect(files().map((file) => file.name)).toEqual(["whole"]);
});

test("leaves nothing of a write that the system cuts short", async () => {
  const script = `await store.put("a", Buffer.alloc(8 << 20)).catch((error) => console.log(error.name));`;
  const limited = ["-c", 'ulimit -f 2048 && exec "$@"', "sh", process.execPath, ...nodeArguments(script)];
  const { stdout } = await promisify(execFile)("sh", limited);
  expect(stdout).toBe("ServiceError\n");
  expect(files()).toEqual([]);
});

test("names a folder that cannot be made, and works once that is mended", async () => {
  const obstacle = join(folder, "taken");
  writeFileSync(obstacle, "");
  const store = new FolderStore(join(obstacle, "store"));
  await expect(store.check()).rejects.toThrow(ServiceError);
  await expect(store.put("a/b", Buffer.from("x"))).rejects.toThrow(obstacle);
  rmSync(obstacle);
  await store.put("a/b", Buffer.from("x"));
  expect(files().map((file) => file.name)).toEqual(["b"]);
});

test("refuses a name that would leave the folder", async () => {
  await expect(new FolderStore(join(folder, "store")).put("../a", Buffer.from("x"))).rejects.toThrow(RangeError);
});
