import { expect, test } from "vitest";
import { fileName } from "./downloads.ts";

test.each([
  ['attachment; filename="a b.pdf"', "a b.pdf"],
  ["attachment; filename=a b (1).pdf ;", "a b (1).pdf"],
  ['attachment;FileName = "a;\\"b\\".pdf"; size=3', 'a;"b".pdf'],
  ["attachment; filename*=UTF-8'en'%E2%82%AC.pdf; filename=e.pdf", "€.pdf"],
  ["attachment; filename=e.pdf; filename*=iso-8859-1''%E9.pdf", "é.pdf"],
  ["attachment; filename=e.pdf; filename*=utf-8''%E9%.pdf", "e.pdf"],
  ['filename="a.pdf"', "a.pdf"],
  ["attachment filename=a.pdf", "a.pdf"],
  ["Attachment, filename=a.pdf", "a.pdf"],
  ['application/pdf; filename="a.pdf"', "a.pdf"],
  ['attachment; filename="a.pdf", attachment; filename="a.pdf"', "a.pdf"],
  ['attachment; filename=""', "the url.pdf"],
  ["inline", "the url.pdf"],
  ["", "the url.pdf"],
])("Content-Disposition: %s", (header, name) => {
  expect(fileName({ "content-disposition": header }, "http://x.test/files/the%20url.pdf?v=1")).toBe(name);
});
