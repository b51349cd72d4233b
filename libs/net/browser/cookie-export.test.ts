import { expect, test } from "vitest";
import { parseCookieExport } from "./cookie-export.ts";

const parse = (text: string) => parseCookieExport(text, ({ hostname }) => hostname === "club.example");
const COOKIE = { name: "id", value: "a=b", domain: ".club.example", path: "/", secure: true, httpOnly: true };
const EXPIRES = 1_900_000_000;
const LINE = `#HttpOnly_.club.example\tTRUE\t/\tTRUE\t${EXPIRES}\tid\ta=b`;

test.each([
  ["a cookies.txt", `# Netscape HTTP Cookie File\r\n\r\n${LINE}\r\n`],
  ["one that was pasted", `  ${LINE.replaceAll("\t", "    ").replaceAll("TRUE", "true")} `],
  ["one that a spreadsheet saved", `"${LINE.replaceAll("\t", '"\t"')}"`],
  ["a whole browser's", `bank.example\tFALSE\t/\tTRUE\t0\tid\ta;b\n${LINE}`],
  ["an extension's", JSON.stringify([{ ...COOKIE, domain: "club.example", hostOnly: false, expirationDate: EXPIRES }])],
  ["Selenium's, in milliseconds", JSON.stringify([{ ...COOKIE, expiry: EXPIRES * 1000, sameSite: null }])],
  ["Playwright's", JSON.stringify({ cookies: [{ ...COOKIE, expires: EXPIRES }], origins: [] })],
])("%s is read", (_, text) => expect(parse(text).cookies).toEqual([{ ...COOKIE, expires: EXPIRES }]));

test("a session cookie of one host may be empty, and local storage comes too", () => {
  const [cookie] = parse("club.example\tFALSE\t/\tFALSE\t0\tid\t").cookies;
  expect(cookie).toMatchObject({ domain: "club.example", value: "", expires: -1 });
  const origins = [{ origin: "https://club.example", localStorage: [{ name: "key", value: "1" }] }];
  expect(parse(JSON.stringify({ cookies: [], origins })).storage).toEqual([
    { origin: "https://club.example", items: [["key", "1"]] },
  ]);
});

test.each([
  ["id=hunter2; other=1", "line 1 is no cookie"],
  ["club.example\tFALSE\t/\tTRUE\t1,900\tid\thunter2", "the expiry of line 1"],
  ['[{"name":"id","value":"hunter2"', "not valid JSON"],
  ['[{"name":"id","value":"hunter2"}]', "cookies[0].domain"],
  ['[{"name":"id","value":"hunter2\\r\\nx: y","domain":"club.example"}]', "cookie 1 has a semicolon or a control"],
])("%s is refused without being quoted", (text, message) => {
  expect(() => parse(text)).toThrow(message);
  expect(() => parse(text)).not.toThrow("hunter2");
});
