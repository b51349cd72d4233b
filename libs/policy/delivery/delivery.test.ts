import { describe, expect, test } from "vitest";
import type { Change } from "../../model/change.ts";
import type { ChangeFilter } from "../../model/destinations.ts";
import { chatMessage, type News } from "./chat-message.ts";
import { passes } from "./filter-changes.ts";

function change(before: Change["before"], after: Change["after"]): Change {
  return { change: before ? (after ? "changed" : "removed") : "added", kind: "product", id: "A-1", before, after };
}

const price = (before: unknown, after: unknown) => change({ price: before }, { price: after });

test.each<[ChangeFilter, Change, boolean]>([
  [{}, price(1, 2), true],
  [{ kinds: ["review"] }, price(1, 2), false],
  [{ changes: ["added"] }, price(1, 2), false],
  [{ changes: ["added"], kinds: ["product"] }, change(null, {}), true],
  [{ fields: ["price"] }, change({ price: 1, name: "a" }, { price: 1, name: "b" }), false],
  [{ fields: ["price"] }, change({ price: 1 }, null), true],
  [{ fields: ["constructor"] }, price(1, 2), false],
  [{ when: { price: { fell: true } } }, price(20, 19.5), true],
  [{ when: { price: { fell: true } } }, price(19.5, 20), false],
  [{ when: { price: { fell: true } } }, price("100.00", "99.00"), true],
  [{ when: { price: { fell: true } } }, price(20, null), false],
  [{ when: { price: { fell: true } } }, price(20, ""), false],
  [{ when: { price: { fell: true } } }, change({ price: 20 }, null), false],
  [{ when: { price: { rose: true } } }, change(null, { price: 20 }), false],
  [{ when: { price: { fell: "10%" } } }, price(1.1, 0.99), true],
  [{ when: { price: { fell: "10%" } } }, price(100, 90.01), false],
  [{ when: { price: { rose: 5 } } }, price(10, 14), false],
  [{ when: { price: { below: 20 } } }, change(null, { price: 19 }), true],
  [{ when: { price: { below: 20 } } }, change({ price: 19, name: "a" }, { price: 19, name: "b" }), false],
  [{ when: { price: { fell: true, above: 10 } } }, price(20, 10), false],
  [
    { when: { price: { fell: true }, stock: { is: true } } },
    change({ price: 2, stock: true }, { price: 1, stock: true }),
    true,
  ],
  [{ when: { price: { fell: true }, stock: { is: true } } }, change({ price: 2 }, { price: 1, stock: false }), false],
])("%j of %j is %s", (filter, given, expected) => expect(passes(filter, given)).toBe(expected));

describe("a message for a chat channel", () => {
  const report = { source: "shop", run: "7", state: "complete", checks: [] };
  const news = (changes: Change[], total = changes.length): News => ({ event: "run.ended", report, changes, total });
  const name = "<!channel> @everyone\n# **x** [a](http://b)\u202e";
  const hostile = news([change({ name, price: 2 }, { name, price: 1 })]);

  test("names the record and what changed", () => {
    const changes = [
      change({ name: "Kettle", price: 25, seen: 1 }, { name: "Kettle", price: 19.5, seen: 2 }),
      change({}, null),
    ];
    expect(chatMessage("text", news(changes), ["price"]).body).toBe(
      "shop: 2 changes in run 7\n• Kettle (product A-1): price 25 → 19.5\n• product A-1: removed",
    );
  });

  test("keeps crawled text from being a mention, markup or a line of its own", () => {
    expect(JSON.parse(chatMessage("slack", hostile).body)).toMatchObject({
      mrkdwn: false,
      text: expect.stringContaining("\n• &lt;!channel&gt; @\u200beveryone # **x** [a](http://b)\\u202e (product"),
    });
    expect(JSON.parse(chatMessage("discord", hostile).body)).toMatchObject({
      allowed_mentions: { parse: [] },
      content: expect.stringContaining("\n• \\<!channel\\> @\u200beveryone # \\*\\*x\\*\\* \\[a\\](http://b)"),
    });
  });

  test("fits the channel, and counts what it leaves out", () => {
    const { content } = JSON.parse(chatMessage("discord", news(Array(100).fill(price("*".repeat(500), 1)), 5000)).body);
    expect(content.length).toBeLessThanOrEqual(2000);
    expect(content).toMatch(new RegExp(`\nand ${5000 - content.split("•").length + 1} more$`));
  });

  test("says why a run is held", () => {
    const checks = [
      { passed: true, detail: "fine" },
      { passed: false, detail: "3 of 4 requests failed" },
    ];
    expect(chatMessage("text", { ...news([]), report: { ...report, state: "incomplete", checks } }).body).toBe(
      "shop: run 7 is held, and nothing was released\n• 3 of 4 requests failed",
    );
  });
});
