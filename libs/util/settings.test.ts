import { homedir } from "node:os";
import { expect, test } from "vitest";
import { readSettings } from "./settings.ts";

test("a leading ~ is the home folder, also where no shell has expanded it", () => {
  expect(readSettings({ CREEL_DATA_DIR: "~/.creel", CREEL_SOURCES: "~drafts" })).toMatchObject({
    CREEL_DATA_DIR: `${homedir()}/.creel`,
    CREEL_SOURCES: "~drafts",
  });
});

test.each([
  ["7701", { host: "127.0.0.1", port: 7701 }],
  ["0.0.0.0:80", { host: "0.0.0.0", port: 80 }],
  ["[::1]:7700", { host: "::1", port: 7700 }],
])("CREEL_LISTEN may be %s", (CREEL_LISTEN, address) => {
  expect(readSettings({ CREEL_LISTEN }).CREEL_LISTEN).toEqual(address);
});

test.each(["http://127.0.0.1:7700", "localhost", "localhost:70000"])("CREEL_LISTEN may not be %s", (CREEL_LISTEN) => {
  expect(() => readSettings({ CREEL_LISTEN })).toThrow("CREEL_LISTEN must be host:port");
});
