import { expect, test } from "vitest";
import { nextTurn, SPARE_THREADS } from "./turns.ts";

/** "a" is a turn of owner a, "a!" an overdue one, and "a*" one that must be alone. */
const turns = (text: string) =>
  (text.match(/\S+/g) ?? []).map((word) => ({
    word,
    owner: word.charAt(0),
    isOverdue: word.includes("!"),
    isAlone: word.includes("*"),
  }));

test.each([
  ["a free thread goes to the oldest", "", "a b", "a"],
  ["or to the owner with fewer threads", "a", "a b", "b"],
  ["none starts while all threads are at work", "a a", "b", undefined],
  ["a slow owner gets a regular thread", "a!", "a", "a"],
  ["but no spare", "a! a!", "a", undefined],
  ["which another owner gets", "a! a!", "a b", "b"],
  ["up to the limit", "a! a! b b", "c", undefined],
  ["spares run out", "a! ".repeat(2 + SPARE_THREADS), "b", undefined],
  ["threads drain for a turn alone", "a", "a b*", undefined],
  ["which then starts", "", "a b*", "b*"],
  ["and has none beside it, however slow", "b*!", "a", undefined],
  ["while it waits for a slow turn, only the slow owner is held back", "a!", "b* a c", "c"],
  ["and so is one that was slow before, or two could keep it out by turns", "a!", "b* z", undefined],
])("%s", (_, running, waiting, next) => {
  expect(nextTurn(turns(waiting), turns(running), 2, new Set("z"))?.word).toBe(next);
});
