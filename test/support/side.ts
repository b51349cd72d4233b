import { afterAll, beforeAll, describe } from "vitest";
import type { Env } from "./creel.ts";
import { Fleet } from "./fleet.ts";
import { Sites } from "./sites.ts";
import { IS_THOROUGH } from "./thorough.ts";

export interface Side {
  readonly creel: Fleet;
  readonly sites: Sites;
}

/** The rest of loopback is for the sites that must be refused. */
const ALLOWED = { CREEL_ALLOW_NETWORKS: "127.0.0.0/16" };

const STARTS = {
  embedded: (env: Env) => Fleet.embedded(env),
  "on a fleet": (env: Env) => Fleet.start({ fetchers: 2, env }),
};

export type SideName = keyof typeof STARTS;

const SIDES = Object.keys(STARTS) as SideName[];

/** Each test file has its own copy of this module. Its subjects with equal settings share services, and so hosts. */
const shared = new Map<string, { creel?: Fleet; sites: Sites; subjectsLeft: number }>();

// Where some subjects were filtered out, their services are still up.
afterAll(() => Promise.all(Array.from(shared.values(), ({ creel }) => creel?.close())));

function defineOn(name: SideName, tests: (side: Side) => void, env: Env): void {
  const key = JSON.stringify([name, env]);
  const side = shared.get(key) ?? { sites: new Sites(), subjectsLeft: 0 };
  shared.set(key, side);
  side.subjectsLeft++;
  beforeAll(async () => {
    side.creel ??= await STARTS[name]({ ...ALLOWED, ...env });
  });
  afterAll(async () => {
    // A coordinator looks at every source whenever it starts a run.
    side.creel?.removeSources();
    await side.sites.close();
    // An idle fleet takes a tenth of a core.
    if (--side.subjectsLeft > 0) return;
    shared.delete(key);
    await side.creel?.close();
  });
  describe.concurrent("", () => tests(side as Side));
}

/** Runs the same tests embedded and on a fleet, all side by side. Every test needs its own source name. */
export function onBothSides(subject: string, tests: (side: Side) => void): void {
  describe(subject, () => {
    for (const name of SIDES) describe.concurrent(name, () => defineOn(name, tests, {}));
  });
}

/** For what does not depend on the back ends. A thorough run has it on the other side too. */
export function onOneSide(name: SideName, subject: string, tests: (side: Side) => void, env: Env = {}): void {
  for (const side of IS_THOROUGH ? SIDES : [name]) describe(`${subject} ${side}`, () => defineOn(side, tests, env));
}
