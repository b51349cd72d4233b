import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { encodeHTML, escapeUTF8 } from "entities";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Secrets, secretsSpeltIn } from "./secrets.ts";

const MARKER = "*secret.KEY*";
const secretsOf = (value: string, fields?: string[]) => new Secrets(["KEY"], { KEY: value }, { fields });
const hex = (code: number, digits: number) => code.toString(16).padStart(digits, "0");
const inJson = (text: string) => JSON.stringify(text).slice(1, -1);

/** Each spells one character. The first of a family is the least that it must do. */
const FAMILIES: ((character: string) => string)[][] = [
  [
    encodeURIComponent,
    (c) => String(new URLSearchParams({ "": c })).slice(1),
    (c) => Buffer.from(c).toString("hex").replace(/../g, "%$&"),
  ],
  [
    inJson,
    (c) => inJson(c).replace("/", "\\/"),
    (c) => c.replace(/./gs, (unit) => `\\u${hex(unit.charCodeAt(0), 4).toUpperCase()}`),
  ],
  [escapeUTF8, encodeHTML, (c) => `&#${c.codePointAt(0)};`, (c) => `&#x${hex(c.codePointAt(0), 4)};`],
];

test("a secret is concealed through mixed and nested escapes, and nothing around it changes", () => {
  const value = fc.string({ unit: fc.constantFrom(..."abF019/+= &\"'<%\\é€😀"), minLength: 8, maxLength: 20 });
  const level = fc.tuple(fc.constantFrom(...FAMILIES), fc.array(fc.nat(), { minLength: 1 }));
  fc.assert(
    fc.property(value, fc.array(level, { maxLength: 3 }), (secret, levels) => {
      let spelt = secret;
      for (const [depth, [family, picks]] of levels.entries()) {
        // An outer encoder treats a character the same everywhere, and leaves letters and digits alone.
        const pick = (c, at) =>
          depth === 0 ? picks[at % picks.length] : /\w/.test(c) ? 0 : picks[c.charCodeAt(0) % picks.length];
        spelt = Array.from(spelt, (c, at) => family[pick(c, at) % family.length](c)).join("");
      }
      expect(secretsOf(secret).conceal(`x&amp;%20\\n é(${spelt})\\/y`)).toBe(`x&amp;%20\\n é(${MARKER})\\/y`);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test.each([
  ["/starts/with/slash", '{"a":"\\/starts\\/with\\/slash"}', `{"a":"${MARKER}"}`],
  ["123456789", '{"pin": 123456789,"b":"123456789"}', `{"pin": "${MARKER}","b":"${MARKER}"}`],
  ["pässwörd", "p%E4ssw%F6rd p\\u00c3\\u00a4ssw\\u00c3\\u00b6rd p\\xe4ssw\\xf6rd", `${MARKER} ${MARKER} ${MARKER}`],
  ["long enough", `Basic ${btoa("ada:long enough")}.`, `Basic ${MARKER}.`],
  ["pw?>", `"Basic ${btoa("ad:pw?>").replace("=", "\\u003d")}"`, `"Basic ${MARKER}"`],
  ["admin", "Ask the admin. role=admin pin=administer", "Ask the admin. role=admin pin=administer"],
  ["admin", '?api_key=admin&k=admin {"password": "admin"}', `?api_key=${MARKER}&k=${MARKER} {"password": "${MARKER}"}`],
  ["a&b", '<input name="pw" value="a&amp;b"> Bearer a&b', `<input name="pw" value="${MARKER}"> Bearer ${MARKER}`],
])("%s in %s", (secret, text, concealed) => {
  expect(secretsOf(secret, ["k"]).conceal(text)).toBe(concealed);
});

test.each(["", "a", "ab"])("a secret after %j in a base64 cursor is concealed, and can be put back", (lead) => {
  const secrets = secretsOf("s3cr3t???>>>value");
  for (const alphabet of ["base64", "base64url"] as const) {
    const cursor = Buffer.from(`${lead}s3cr3t???>>>value&page=2`).toString(alphabet);
    const concealed = secrets.conceal(cursor);
    expect(concealed.split(/\*.*\*/).join("").length).toBeLessThan(cursor.length - 20);
    expect(secrets.reveal(concealed)).toBe(cursor);
  }
});

test("a stream is concealed wherever its chunks end", async () => {
  const lines = (secret: string) => `${secret}, and some more\n`.repeat(20_000);
  const bytes = Buffer.from(lines("s3cr3t%2Fvalue"));
  const chunks = Array.from({ length: 60 }, (_, index) => bytes.subarray(index * 10_007, (index + 1) * 10_007));
  expect(await text(secretsOf("s3cr3t/value").concealStream(Readable.from(chunks)))).toBe(lines(MARKER));
});

test("a marker is noticed behind escapes", () => {
  expect(secretsSpeltIn("&#42;secret.A* \\u002asecret.B*")).toEqual(["A", "B"]);
});

test("a secret that a form sent in a legacy charset is concealed in that charset too", () => {
  const secrets = new Secrets(["WORD"], { WORD: "пароль-2026" });
  expect(secrets.conceal("/next?w=%EF%E0%F0%EE%EB%FC-2026")).toBe("/next?w=*secret.WORD*");
});
