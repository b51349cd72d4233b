import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { UsageError } from "../../util/errors.ts";
import { readUrlList } from "./url-list.ts";

const folder = mkdtempSync(join(tmpdir(), "creel-url-list-"));
afterAll(() => rmSync(folder, { recursive: true }));

const A = "https://example.com/a";
const B = "https://example.com/map/@1,2;z=3";

async function read(content, { name = "urls.csv", column = undefined } = {}) {
  const path = join(folder, name);
  if (content !== null) writeFileSync(path, content);
  const found = [];
  for await (const listed of readUrlList(path, { column })) found.push(listed);
  return found;
}

const bare = (...urls) => urls.map((url) => ({ url, row: {} }));

describe("a list", () => {
  test.each([
    ["as it is", `${A}\n${B}`],
    ["with a BOM and CRLF", `\uFEFF${A}\r\n\r\n${B}\r\n`],
    ["with CR", `${A}\r${B}\r`],
    ["in UTF-16", Buffer.from(`\uFEFF${A}\r\n${B}\r\n`, "utf16le")],
    ["in big-endian UTF-16", Buffer.from(`\uFEFF${A}\n${B}`, "utf16le").swap16()],
    ["with comments", `# shops, "old\n${A} # first\n  # ${A}/gone\n#${A}/gone\n${B}`],
    ["with stray spaces", `\t${A}\u00A0\n \u200B${B} \t\n`],
    ["with a title, a header and a footer", `Shops, March\n\nURL\n${A}\n${B}\n\nTotal: 2`],
    ["with quotes", `"url"\n"${A}"\n"${B}"`],
    ["with empty cells", `,,\n,${A},\n,"${B}",\n`],
    ["with a padded header", `url;;\n${A};;\n"${B}";;`],
    ["with notes after tabs", `${A}\n${B}\tnew`],
    ["in a second column", `1,${A}\n2,"${B}"`],
    ["beside names", `${A},Big kettle\n"${B}",Pot`],
  ])("%s", async (_, content) => {
    expect(await read(content)).toEqual(bare(A, B));
    expect(await read(content, { name: "urls.txt" })).toEqual(bare(A, B));
  });

  test("with a comma on every line is split only in a .csv file with no header", async () => {
    const content = `${A},1\n${A},2`;
    expect(await read(content)).toEqual(bare(A, A));
    expect(await read(content, { name: "urls.txt" })).toEqual(bare(`${A},1`, `${A},2`));
    expect(await read(`url\n${content}`)).toEqual(bare(`${A},1`, `${A},2`));
  });

  test("longer than the sample is read to its end", async () => {
    const urls = Array.from({ length: 5000 }, (_, n) => `${A}/${n}`);
    expect(await read(urls.map((url) => `${url},é\r\n`).join(""))).toEqual(bare(...urls));
  });
});

describe("a table", () => {
  const rows = [
    { url: A, row: { name: "Café", price: "1,50" } },
    { url: B, row: { name: 'Pot "XL"', price: "" } },
  ];

  test.each([
    ["commas", `name,url,price\nCafé,${A},"1,50"\n"Pot ""XL""","${B}",`],
    ["semicolons", `page;name;price\n${A};Café;1,50\n"${B}";Pot "XL"`],
    ["tabs", `name\tprice\tlink\nCafé\t1,50\t${A}\nPot "XL"\t\t${B}`],
    ["a declared delimiter", `sep=;\r\nname;url;price\r\nCafé;${A};1,50\r\nPot "XL";"${B}";`],
    ["spaces", `name , url , price\n Café, ${A} , "1,50" \nPot "XL", "${B}" ,`],
    ["comments", `name;url;price\n# Tea;${A};2\nCafé;${A};1,50\n#Cup;gone;\nPot "XL";"${B}";`],
    [
      "titles and totals",
      `Shop links,,,\nMade,today,,\n,,,\nname,page,price,\nCafé,${A},"1,50",\nTea,n/a,,\nPot "XL","${B}",,\nTotal,,3,`,
    ],
  ])("with %s", async (_, content) => {
    expect(await read(content)).toEqual(rows);
  });

  test("gives the column that is named", async () => {
    expect(await read(`image,Page\n${A}.png,${A}`, { column: "page" })).toEqual([
      { url: A, row: { image: `${A}.png` } },
    ]);
    expect(await read(`"Page"\n${A}`, { column: "page" })).toEqual(bare(A));
  });

  test("keeps cells under any name", async () => {
    const [{ row }] = await read(`#,url,note,note,__proto__\n#12,${A},a,"b\nc",d`);
    expect(Object.entries(row)).toEqual([
      ["#", "#12"],
      ["note", "a"],
      ["note 2", "b\nc"],
      ["__proto__", "d"],
    ]);
  });
});

describe("is refused, with the line and the mend", () => {
  test.each([
    [/line 1: "example.com\/x" is not a URL.*https:\/\//, `example.com/x\n${A}`],
    [/line 3: "htp:\/\/example.com" is not a URL/, `${A}\r\n\r\nhtp://example.com`],
    [/line 2: "- https:/, `${A}\n- ${A}`],
    [/line 2: "\/about"/, `${A}\n/about`],
    [/line 1: "ftp:\/\/…@example.com"/, "ftp://me:secret@example.com"],
    [/line 2: "www.example.com"/, "name,url\nTea,www.example.com"],
    [/line 1: "example.com\/x"/, `example.com/x,Big pot\n${A},Tea`],
    [/line 4: "example.com"/, `url,note\n${A},"a\r\nb"\nexample.com,c`],
    [/line 2: .* not a single URL/, `${A}\n${A} ${B}`],
    [/line 2: .* not a single URL/, `${A}\n${A};${B}`],
    [/line 2: .* not a single URL/, `name,url\nTea,"${A}?x=1, ${B}"`],
    [/line 2: "#1 Tea" may be a cell, or the start of a comment/, `name,url\n#1 Tea,${A}\nPot,${A}`],
    [/line 2: columns "url" and "image" both hold URLs.*`column`/, `url,image\n${A},${A}.png`],
    [/line 2: columns "url" and "image"/, `image,url\n${A}.png,example.com/x`],
    [/line 1: columns 1 and 2 .*Add a header/, `${A},${A}`],
    [/line 3: .* is not in column "url"/, `name,url\nTea,${A}\n${A}`],
    [/line 2: "Tea" lies beyond the header/, `url,name\n${B},Tea`],
    [/line 3: a quote is not closed/, `url,name\n${A},Tea\n${A},"Pot\n${A},Cup`],
    [/line 2: the quote before "Tea/, `url,name\n${A},"Tea\n${A},Pot 5"\n`],
    [/line 2: the row is longer than the limit/, `${A}\n${A.repeat(60_000)}`],
    [/line 1: .* not in UTF-8.*CSV UTF-8/, Buffer.from(`${A}/café`, "latin1")],
    [/\.xlsx.*CSV UTF-8/, "PK\x03\x04\x14\0\0\0"],
    [/holds no URL/, "url,name\n"],
    [/holds no URL/, ""],
    [/no column is named "link". Its columns are "url", "name"/, `url,name\n${A},Tea`, { column: "link" }],
    [/no column is named "link". Add a header/, A, { column: "link" }],
    [/there is no file .*missing.csv/, null, { name: "missing.csv" }],
  ])("%s", async (message, content, options = undefined) => {
    const error = await read(content, options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toContain(folder);
    expect(error.message).toMatch(message);
  });
});
