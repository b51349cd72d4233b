import { expect, test } from "vitest";
import { fileName } from "./file-name.ts";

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
  ["attachment; filename=a, b.pdf, attachment; filename=c.pdf", "a, b.pdf"],
  ["attachment, attachment; filename=a.pdf", "a.pdf"],
  ["attachment; filename*=Shift_JIS''%95%5C.xls", "表.xls"],
  ["attachment; filename*=\"utf-8''na%C3%AFve.txt\"", "naïve.txt"],
  ["attachment; filename*=caf%C3%A9.txt", "café.txt"],
  ["attachment; filename*=nonesuch''%E9.pdf; filename=e.pdf", "e.pdf"],
  ["attachment; filename*0*=UTF-8''%E2%82; filename*1*=%AC; filename*2=\" 5%.txt\"", "€ 5%.txt"],
  ['attachment; filename*0="long "; filename*1="name.txt"', "long name.txt"],
  ['attachment; filename="=?iso-8859-1?Q?d=E9j=E0_?= =?utf-8?B?dnUudHh0?="', "déjà vu.txt"],
  ["attachment; filename==?utf-8?Q?=C3=A5r.txt?=", "år.txt"],
  ["attachment; filename=%D0%B0%20C++.txt", "а C++.txt"],
  ['attachment; filename="50%25 of 80%.txt"', "50%25 of 80%.txt"],
  ['attachment; filename="5%ab.txt"', "5%ab.txt"],
  ["attachment; filename*=UTF-8'bad.pdf; filename=e.pdf", "e.pdf"],
  ["attachment; filename=UTF-8''%C3%A9.pdf", "é.pdf"],
  ["attachment; filename='a b.pdf'", "a b.pdf"],
  ['attachment; filename="open.pdf', "open.pdf"],
  ['attachment; filename="../../up.pdf"', "up.pdf"],
  ['attachment; filename="D:\\exports\\new.csv"', "new.csv"],
  ["attachment; filename=..%2Fa%0A%E2%80%AEb.txt", "ab.txt"],
  ['attachment; filename=".."', "the url.pdf"],
  ['attachment; filename=""', "the url.pdf"],
  ["inline", "the url.pdf"],
  ["", "the url.pdf"],
])("Content-Disposition: %s", (header, name) => {
  expect(fileName({ "content-disposition": header }, "http://x.test/files/the%20url.pdf?v=1")).toBe(name);
});

test.each([
  ["/m%E4rz.pdf", "märz.pdf"],
  ["/100%.txt", "100%.txt"],
  ["/reports/", "reports"],
  ["/", "index"],
])("with no header, %s is called %s", (path, name) => {
  expect(fileName({}, `http://x.test${path}`)).toBe(name);
});
