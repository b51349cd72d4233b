import { expect, onTestFinished, test, vi } from "vitest";
import { LEDGER_SIDES } from "../../../test/support/ledgers.ts";
import { readMembers } from "../../backends/store/segment-reader.ts";
import { sha256 } from "../../util/digest.ts";
import { packBatch } from "./pack-batch.ts";

function fetched(run, id) {
  const body = Buffer.from(Array.from({ length: 3000 }, (_, line) => sha256(`${run} ${id} ${line}`)).join(""));
  const response = { url: "http://shop.test/", status: 200, headers: {}, fetchedAt: 0, sha256: sha256(body) };
  return { outcome: { claim: { run, id }, response }, payload: { body, size: body.length } };
}

test("the pages that a parser claims together are one read, in whatever order they came", async () => {
  const { ledger, close } = await LEDGER_SIDES[1][1]();
  onTestFinished(close);
  const claimed = [fetched(1, 1), fetched(1, 3), fetched(1, 5)];
  const arrived = [claimed[1], fetched(1, 9), claimed[2], fetched(2, 2), claimed[0], fetched(2, 4)];
  const { bodies } = await packBatch({ ledger }, arrived);

  const read = vi.fn(async (_segment, { length }) => Buffer.alloc(length));
  await readMembers(
    { read },
    claimed.map(({ outcome }) => bodies.get(outcome.response.sha256)),
  );
  expect(read).toHaveBeenCalledOnce();
});
