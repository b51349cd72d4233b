import { afterAll, beforeAll, describe } from "vitest";
import type { Env } from "./creel.ts";
import { type Fleet, SIDES } from "./fleet.ts";
import { Sites } from "./sites.ts";
import { IS_THOROUGH } from "./thorough.ts";

export interface Side {
  readonly creel: Fleet;
  readonly sites: Sites;
}

/** Each test file has its own copy of this module. Its subjects with equal settings share services, and so hosts. */
const shared = new Map<string, { creel?: Fleet; sites: Sites }>();

afterAll(() => Promise.all(Array.from(shared.values(), ({ creel }) => creel?.close())));

/** Runs the same tests embedded and on a fleet, side by side within each. Every test needs its own source name. */
export function onBothSides(subject: string, tests: (side: Side) => void, env: Env = {}, sides = SIDES): void {
  describe.each(sides)(`${subject} $side`, ({ side: name, start }) => {
    const key = JSON.stringify([name, env]);
    const side = shared.get(key) ?? { sites: new Sites() };
    shared.set(key, side);
    beforeAll(async () => {
      side.creel ??= await start(env);
    });
    afterAll(() => {
      // A coordinator looks at every source whenever it starts a run.
      side.creel?.removeSources();
      return side.sites.close();
    });
    describe.concurrent("", () => tests(side as Side));
  });
}

/** For what does not depend on the back ends. A thorough run has it on the other side too. */
export function onOneSide(
  name: "embedded" | "on a fleet",
  subject: string,
  tests: (side: Side) => void,
  env: Env = {},
): void {
  onBothSides(
    subject,
    tests,
    env,
    SIDES.filter(({ side }) => IS_THOROUGH || side === name),
  );
}

/** For what a fleet would do no differently, at twice the cost. */
export function onEmbeddedSide(subject: string, tests: (side: Side) => void): void {
  onBothSides(subject, tests, {}, SIDES.slice(0, 1));
}
