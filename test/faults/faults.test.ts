import { describe, test } from "vitest";
import { IS_THOROUGH } from "../support/thorough.ts";
import { EMBEDDED_KINDS, FIRST_START, FLEET_KINDS } from "./kinds.ts";
import { deal, drawFaults, endureEmbedded, endureOnFleet } from "./suite.ts";

const SEED = 1;
const FLEETS = 2;

describe.concurrent("a crawl loses nothing to each kind of fault", { timeout: 600_000 }, () => {
  test("embedded", async ({ expect }) => {
    const kinds = drawFaults(EMBEDDED_KINDS, EMBEDDED_KINDS.length, SEED);
    const { faults, problems } = await endureEmbedded(kinds, SEED);
    expect(problems).toEqual([]);
    expect(faults).toMatchObject([FIRST_START, ...kinds].map(({ name }) => ({ name })));
  });

  const hands = deal(drawFaults(FLEET_KINDS, FLEET_KINDS.length, SEED), FLEETS).slice(0, IS_THOROUGH ? FLEETS : 1);
  test.for(hands.map((kinds) => ({ kinds })))("on fleet %$", async ({ kinds }, { expect }) => {
    const { faults, problems } = await endureOnFleet(kinds, SEED);
    expect(problems).toEqual([]);
    expect(faults).toMatchObject(kinds.map(({ name }) => ({ name })));
  });
});
