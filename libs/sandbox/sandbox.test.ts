import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "./sandbox.ts";

function twoThreads() {
  const sandbox = new Sandbox({ threads: 2, memoryMb: 64, onOutput() {} });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

test("leaves its last thread unstarted for a short backlog", async () => {
  const sandbox = twoThreads();
  const threads = await Promise.all(Array.from({ length: 20 }, () => sandbox.use(async (thread) => thread)));
  expect(new Set(threads).size).toBe(1);
});

test("starts its last thread when the others are stuck", async () => {
  const sandbox = twoThreads();
  let second: Promise<unknown> | undefined;
  const stuck = await sandbox.use(async (thread) => {
    second = sandbox.use(async (other) => other);
    await second;
    return thread;
  });
  expect(await second).not.toBe(stuck);
});
