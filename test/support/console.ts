import { type Browser, chromium } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect } from "vitest";
import { requireProgram } from "../../infra/programs.ts";
import { FEATURES_OFF } from "../../libs/net/browser/chromium.ts";
import { TOKEN } from "./fleet.ts";
import { onOneSide, type Side, type SideName } from "./side.ts";
import { Tab } from "./tab.ts";

export const READ_TOKEN = "read-token";

const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ^NOTFOUND, EXCLUDE 127.*",
  `--disable-features=${FEATURES_OFF.join(",")}`,
];

export interface ConsoleRig extends Side {
  /** Signed in as the administrator. The tests of a subject take turns in it. */
  readonly tab: Tab;
  /** What the browser has complained of. A test fails if it leaves any. */
  readonly complaints: string[];
  /** A further tab, which has no token yet. */
  newTab(): Promise<Tab>;
}

let browser: Browser | undefined;

afterAll(() => browser?.close());

/** A subject of the console's tests. All share one browser, and those of a side share its services. */
export function inConsole(sideName: SideName, subject: string, tests: (rig: ConsoleRig) => void): void {
  const withTabs = (side: Side) => {
    const tabs: Tab[] = [];
    const complaints: string[] = [];
    const newTab = async () => {
      const executablePath = process.env.CREEL_CHROMIUM || requireProgram("chromium");
      browser ??= await chromium.launch({ executablePath, args: OFFLINE });
      const tab = await Tab.open(browser, side.creel, (message) => complaints.push(message));
      tabs.push(tab);
      return tab;
    };
    const rig = { complaints, newTab } as ConsoleRig;

    beforeAll(async () => {
      const tab = await newTab();
      Object.assign(rig, side, { tab });
      await tab.visit("");
      await tab.signIn(TOKEN);
      await tab.button("Sign out").waitFor();
    });
    afterEach(() => expect(complaints.splice(0)).toEqual([]));
    afterAll(() => Promise.all(tabs.map((tab) => tab.close())));
    tests(rig);
  };
  onOneSide(sideName, subject, (side) => describe("", { concurrent: false }, () => withTabs(side)), {
    CREEL_API_READ_TOKEN: READ_TOKEN,
  });
}
