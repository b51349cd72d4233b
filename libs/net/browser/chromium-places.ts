import { posix, win32 } from "node:path";

const PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const ON_MACOS = ["Chromium", "Google Chrome", "Microsoft Edge"].map((name) => `${name}.app/Contents/MacOS/${name}`);
const ON_WINDOWS = [
  "Chromium/Application/chrome.exe",
  "Google/Chrome/Application/chrome.exe",
  "Microsoft/Edge/Application/msedge.exe",
];

/** Where to look for the browser, best first. Its installers on macOS and Windows do not put it on the PATH. */
export function placesOfChromium(
  setting: string | undefined,
  platform: NodeJS.Platform,
  env: NodeJS.ProcessEnv,
): string[] {
  const { basename, delimiter, join } = platform === "win32" ? win32 : posix;
  const within = (folders: (string | undefined)[], names: string[]): string[] =>
    names.flatMap((name) => folders.flatMap((folder) => (folder ? join(folder, name) : [])));
  const onPath = (names: string[]): string[] =>
    within(
      env.PATH?.split(delimiter) ?? [],
      platform === "win32" ? names.map((name) => name.replace(/(\.exe)?$/i, ".exe")) : names,
    );
  if (setting) return basename(setting) === setting ? onPath([setting]) : [setting];
  return [
    ...onPath(PROGRAMS),
    ...(platform === "darwin" ? within(["/Applications", env.HOME && join(env.HOME, "Applications")], ON_MACOS) : []),
    ...(platform === "win32" ? within([env.LOCALAPPDATA, env.PROGRAMFILES, env["PROGRAMFILES(X86)"]], ON_WINDOWS) : []),
  ];
}
