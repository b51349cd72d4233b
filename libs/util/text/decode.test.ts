import { expect, test } from "vitest";
import { decodeText } from "./decode.ts";
import { encodeText } from "./encode.ts";
import { checkedEncodingOf } from "./encoding.ts";

const bytes = (text) => Buffer.from(text, "latin1");
const META = "<meta charset=koi8-r>";
const DECLARATION = '<?xml version="1.0" encoding="windows-1251"?>';

test.each([
  ["nothing declared", "text/html", "\xc3\xa9", "UTF-8", "é"],
  ["the header", "text/html; charset=ISO-8859-1", "\x80\x93", "windows-1252", "€“"],
  ["a quoted label", 'TEXT/HTML; Charset="sjis"', "\x82\xa0", "Shift_JIS", "あ"],
  ["a repeated header", "text/html; charset=gb18030, text/html", "\x81\x30\x81\x30", "gb18030", "\x80"],
  ["the header, over a meta tag", "text/html; charset=euc-kr", `${META}\xb0\xa1`, "EUC-KR", "가"],
  ["a meta tag, over an unknown label", "text/html; charset=none", `${META}\xc1`, "KOI8-R", "а"],
  ["a meta tag, with no header", undefined, `${META}\xc1`, "KOI8-R", "а"],
  ["a late meta tag", "text/html", `<!--${"x".repeat(20_000)}-->${META}\xc1`, "KOI8-R", "а"],
  ["a meta tag in a comment", "text/html", `<!--${META}-->\xc3\xa9`, "UTF-8", "é"],
  ["a meta tag in JSON", "application/json", `"${META}\xc3\xa9`, "UTF-8", "é"],
  ["a meta tag in plain text", "text/plain", `${META}\xc3\xa9`, "UTF-8", "é"],
  ["a meta tag in XML", "text/xml", `${META}\xc3\xa9`, "UTF-8", "é"],
  ["the header of JSON", "application/json; charset=latin1", '"\xe9', "windows-1252", "é"],
  ["an XML declaration", "application/rss+xml", `${DECLARATION}<a>${META}\xe0`, "windows-1251", "а"],
  ["an XML declaration after a blank line", "text/xml", `\r\n${DECLARATION}\xe0`, "windows-1251", "а"],
  ["UTF-16 XML with no BOM", "text/xml", "<\0?\0x\0m\0l\0?\0>\0\xe9\0", "UTF-16LE", "é"],
  ["a label that browsers refuse", "text/html; charset=iso-2022-kr", "abc", "replacement", "\ufffd"],
])("reads by %s", (_, contentType, body, encoding, ending) => {
  const decoded = decodeText(bytes(body), contentType);
  expect([decoded.encoding, decoded.text.slice(-ending.length)]).toEqual([encoding, ending]);
});

test.each(["text/html", "text/xml", "application/json"])("a BOM beats the header of %s, and is dropped", (type) => {
  const header = `${type}; charset=latin1`;
  expect(decodeText(bytes("\xef\xbb\xbf\xc3\xa9"), header)).toEqual({ text: "é", encoding: "UTF-8" });
  expect(decodeText(bytes("\xfe\xff\0\xe9"), header)).toEqual({ text: "é", encoding: "UTF-16BE" });
  expect(decodeText(bytes(""), type)).toEqual({ text: "", encoding: "UTF-8" });
});

test.each([
  ["windows-1252", "Öffnungszeiten"],
  ["ISO-8859-2", "Zażółć gęślą jaźń"],
  ["windows-1251", "Расписание поездов"],
  ["KOI8-R", "Погода на завтра"],
  ["windows-1256", "أسعار العملات اليوم"],
  ["windows-874", "ข่าววันนี้และพยากรณ์อากาศ"],
  ["GBK", "联通营业厅地址"],
  ["Big5", "臺北市立圖書館"],
  ["EUC-KR", "오늘의 날씨와 뉴스"],
  ["EUC-JP", "営業時間のご案内"],
  ["Shift_JIS", "お問い合わせ"],
  ["ISO-2022-JP", "お知らせ"],
])("undeclared %s is refused, and read once the source names it", (encoding, text) => {
  const body = encodeText(`<p>${text}</p>`, encoding);
  expect(() => checkedEncodingOf(body, "text/html")).toThrow(/declares no charset.*"encoding"/);
  expect(checkedEncodingOf(body, "text/html", encoding)).toBe(encoding);
  expect(decodeText(body, "text/html; charset=utf-8", encoding).text).toBe(`<p>${text}</p>`);
});

test("a false claim of UTF-8 is refused, but a stray or cut character is not", () => {
  const UTF8 = "text/html; charset=utf-8";
  expect(() => checkedEncodingOf(bytes("Gr\xfc\xdfe aus K\xf6ln"), UTF8)).toThrow("is declared as UTF-8");
  expect(checkedEncodingOf(bytes("Gr\xfc\xdfe aus K\xf6ln"), UTF8, "UTF-8")).toBe("UTF-8");
  expect(checkedEncodingOf(bytes("Shop \xa9 2004"), UTF8)).toBe("UTF-8");
  expect(checkedEncodingOf(bytes("Gr\xc3\xbc\xc3\x9fe aus K\xc3..."), "text/html")).toBe("UTF-8");
});

test("UTF-8 stays so under a server's default of Latin-1, and beside a source's encoding", () => {
  expect(decodeText(Buffer.from("Köln"), "text/csv; charset=ISO-8859-1").text).toBe("Köln");
  expect(decodeText(Buffer.from('"чай"'), "application/json", "windows-1251").text).toBe('"чай"');
  expect(decodeText(bytes("\xef\xbb\xbfa"), "text/html", "KOI8-R").encoding).toBe("UTF-8");
});
