import { expect, test } from "vitest";
import { Admission } from "./admission.ts";

test("a source that holds up its threads takes no more room, and leaves room for others", () => {
  let heldUp = 0;
  const admission = new Admission({ size: 2, heldUpBy: (source) => (source === "slow" ? heldUp : 0) });
  const offer = (source: string) => admission.admit(admission.begin(), { id: 1, source });
  expect([offer("slow"), offer("slow"), offer("slow")]).toEqual(["admitted", "admitted", "admitted"]);
  expect(admission.hasRoom).toBe(false);
  heldUp = 2;
  expect(admission.hasRoom).toBe(true);
  expect([offer("slow"), offer("quick")]).toEqual(["refused", "admitted"]);
});

test("a source with forty runs gets no more of a parser than one with a single run, and none of them starves", () => {
  let now = 0;
  const admission = new Admission({ size: 1, heldUpBy: () => 0 }, () => now);
  const queue = Array.from({ length: 41 }, (_, id) => ({ id, source: id < 40 ? "many" : "one" }));
  const served: typeof queue = [];
  for (let step = 0; step < 50_000 && served.length < 400; step++) {
    const job = queue.shift();
    const batch = admission.begin();
    if (admission.admit(batch, job) === "admitted") {
      served.push(job);
      now += 500;
    }
    admission.end(batch);
    queue.push(job);
  }
  expect(served.filter(({ source }) => source === "one").length / served.length).toBeGreaterThan(0.2);
  expect(new Set(served.map(({ id }) => id)).size).toBe(41);
});
