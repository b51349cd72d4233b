import { expect, test } from "vitest";
import { placesOfChromium } from "./chromium-places.ts";

const UNIX = { PATH: "/usr/bin:/bin", HOME: "/Users/me" };
const WINDOWS = { PATH: "C:\\bin;D:\\", PROGRAMFILES: "C:\\Program Files", "PROGRAMFILES(X86)": "C:\\x86" };

test.each([
  ["linux", UNIX, "/bin/google-chrome"],
  ["darwin", UNIX, "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"],
  ["darwin", UNIX, "/Users/me/Applications/Chromium.app/Contents/MacOS/Chromium"],
  ["win32", WINDOWS, "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe"],
  ["win32", WINDOWS, "C:\\x86\\Microsoft\\Edge\\Application\\msedge.exe"],
])("on %s it looks where browsers are installed", (platform, env, place) => {
  expect(placesOfChromium(undefined, platform, env)).toContain(place);
});

test.each([
  ["linux", UNIX, "brave", ["/usr/bin/brave", "/bin/brave"]],
  ["linux", UNIX, "./brave", ["./brave"]],
  ["win32", WINDOWS, "E:\\Chrome\\chrome.exe", ["E:\\Chrome\\chrome.exe"]],
  ["win32", WINDOWS, "chrome", ["C:\\bin\\chrome.exe", "D:\\chrome.exe"]],
  ["win32", WINDOWS, "chrome.exe", ["C:\\bin\\chrome.exe", "D:\\chrome.exe"]],
])("on %s a setting is the only place", (platform, env, setting, places) => {
  expect(placesOfChromium(setting, platform, env)).toEqual(places);
});
