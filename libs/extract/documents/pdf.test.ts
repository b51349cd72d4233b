import { constants, deflateRawSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { linker } from "../content/anchors.ts";
import { chunkMarkdown } from "../content/chunks.ts";
import { LineJoiner } from "./layout/hyphens.ts";
import { readDocument } from "./read-document.ts";
import { column, type PageOfTest, pdfOf, put } from "./testing/files.ts";

const read = (...pages: (string | PageOfTest)[]) => readDocument("pdf", pdfOf(...pages), "It");
const markdownOf = async (...pages: (string | PageOfTest)[]) => (await read(...pages)).markdown;
const inTurn = (...lists: string[][]) =>
  lists[0].flatMap((_, index) => lists.map((list) => list[index] ?? "")).join("");

const DUES = [
  "Harbour dues are collected by the",
  "clerk on the first day of each month",
  "and are spent on the lights.",
];
const PILOTS = ["Pilots board at the fairway buoy in", "all weathers short of a gale, unless", "the master is exempt."];
const BASIN = ["Dredging of the inner basin ended", "in October, and the depth at the quay", "is as charted."];
const [dues, pilots, basin] = [DUES, PILOTS, BASIN].map((lines) => lines.join(" "));

describe("letters", () => {
  test.each([
    ["an exponent", put(50, 99, "10") + put(61.2, 95, "-3", 7) + put(70, 99, "bar"), "10⁻³ bar"],
    ["a note's mark drawn last", put(50, 99, "$40") + put(74, 99, "each") + put(66.7, 95, "2", 7), "$40² each"],
    ["a raised digit of full size", "BT /H 10 Tf 50 700 Td (Over 10) Tj 4 Ts (6) Tj ET", "Over 10⁶"],
    ["an index", put(50, 99, "CO") + put(65, 101, "2", 7), "CO₂"],
    ["an ordinal", put(50, 99, "21") + put(61.2, 95, "st", 7), "21st"],
    ["a shadow", put(51.5, 100.5, "Will it fill") + put(50, 99, "Will it fill"), "Will it fill"],
    [
      "a word printed again",
      put(50, 99, "Do not lean") + put(50, 400, "End") + put(65.9, 99, "not"),
      "Do not lean\n\nEnd",
    ],
    ["each letter printed twice", "BT /C 10 Tf 50 700 Td [(a) 570 (a) 30 (l) 570 (l) 30 (l) 570 (l)] TJ ET", "all"],
    ["narrow letters", `70 Tz ${put(50, 99, "illicit 1111")}`, "illicit 1111"],
    [
      "accents",
      "BT /H 10 Tf 50 700 Td [(Fran) -80 (\xb8) 413 (cois caf) -110 (\xb4) 443 (e x^2)] TJ ET",
      "François café x^2",
    ],
    ["an accent over a capital", put(50, 99, "Ecole") + put(50, 300, "End") + put(52, 96.5, "\xb4"), "École\n\nEnd"],
    ["a font that is not embedded", put(50, 99, "港の灯台", 10, "J"), "港の灯台"],
    [
      "Hebrew around a number",
      put(400, 99, "fed", 10, "R") + put(417, 99, "12.5%") + put(449, 99, "cba", 10, "R"),
      "אבג 12.5% דהו",
    ],
    [
      "Hebrew in English",
      put(50, 99, "It says") + put(83, 99, "fed cba", 10, "R") + put(119, 99, "on the door."),
      "It says אבג דהו on the door.",
    ],
    ["a page on its side", `0 1 -1 0 800 0 cm ${column(50, 400, DUES).join("")}`, dues],
    [
      "a drop cap",
      put(50, 112, "H", 28) + column(71, 100, [DUES[0].slice(1), DUES[1]]).join("") + put(50, 124, DUES[2]),
      dues,
    ],
  ])("%s", async (_, content, text) => {
    expect((await read(content)).text).toBe(text);
  });
});

test.each([
  [["a light-", "house"], "a lighthouse"],
  [["the sea-", "wall", "and a sea-wall"], "the sea-wall and a sea-wall"],
  [["both in-", "and outbound"], "both in- and outbound"],
  [["two-", "or three-masted"], "two- or three-masted"],
  [["pre-", "or postwar"], "pre- or postwar"],
  [["the harb-", "or lights"], "the harbor lights"],
  [["a well-", "found ship"], "a well-found ship"],
  [["the short-", "est way"], "the shortest way"],
  [["up-to-", "date"], "up-to-date"],
  [["Anglo-", "Dutch, 1665-", "67, a 12-", "gun sloop"], "Anglo-Dutch, 1665-67, a 12-gun sloop"],
  [["a dash -", "alone"], "a dash - alone"],
])("the lines %j are joined", (lines, text) => {
  expect(new LineJoiner(() => lines).join(lines).join("")).toBe(text);
});

describe("columns", () => {
  const [left, middle, right] = [DUES, PILOTS, BASIN].map((lines, index) => column(30 + 185 * index, 100, lines));

  test.each([
    ["by column", [...left, ...middle, ...right].join("")],
    ["by row", inTurn(left, middle, right)],
    ["backwards", [...left, ...middle, ...right].reverse().join("")],
  ])("are read in order when drawn %s", async (_, content) => {
    const title = put(30, 70, "Notices to the masters of all vessels in the port", 18);
    expect((await read(content + title)).text.split("\n\n").slice(1)).toEqual([dues, pilots, basin]);
  });

  test("end at a heading, though it does not cross the gutter", async () => {
    const below = put(30, 160, "Later", 14) + [...column(30, 180, BASIN), ...column(215, 180, DUES)].join("");
    expect(await markdownOf([...left, ...middle].join("") + below)).toBe(
      [dues, pilots, "# Later", basin, dues].join("\n\n"),
    );
  });
});

describe("tables", () => {
  const TABLE = "| Ship | From | Tons |\n| --- | --- | --- |\n| Tern |  | 87 |\n| Kite | Wick |  |";
  const columns = [
    column(50, 200, ["Ship", "Tern", "Kite"]),
    column(120, 200, ["From", "", "Wick"]),
    column(190, 200, ["Tons", "87"]),
  ];

  test("are found by alignment, however they are drawn", async () => {
    expect(await markdownOf(inTurn(...columns))).toBe(TABLE);
    expect(await markdownOf(columns.flat().join(""))).toBe(TABLE);
  });

  test("are found by their rules, however tight", async () => {
    const rules =
      [48, 72, 97, 130].map((x) => `${x} 610 m ${x} 573 l S `).join("") +
      [610, 597, 585, 573].map((y) => `48 ${y} 82 0.5 re f `).join("");
    const cells = [
      column(50, 200, ["Ship", "Tern", "Kite"]),
      column(74, 200, ["From", "", "Wick"]),
      column(99, 200, ["Tons", "87"]),
    ];
    expect(await markdownOf(rules + inTurn(...cells))).toBe(TABLE);
  });

  test("keep a wrapped cell in its row, and go on over the page under one head", async () => {
    const head = put(50, 300, "Ship") + put(150, 300, "Remarks");
    const first = head + put(50, 312, "Tern") + column(150, 312, ["Laid up for", "the winter"]).join("");
    expect(await markdownOf(first, head + put(50, 312, "Kite") + put(150, 312, "Sold abroad"))).toBe(
      "| Ship | Remarks |\n| --- | --- |\n| Tern | Laid up for the winter |\n| Kite | Sold abroad |",
    );
  });

  test("are not columns, though their cells are phrases", async () => {
    const [faults, cures] = [
      ["Fault", "the pump will not start", "the gauge shows nothing"],
      ["Cure", "look at the main fuse", "bleed air from the pipe"],
    ];
    const { text } = await read(inTurn(column(50, 200, faults), column(220, 200, cures)));
    expect(text).toBe(faults.map((fault, row) => `${fault}\t${cures[row]}`).join("\n"));
  });

  test("are not lists", async () => {
    const items =
      inTurn(column(50, 200, ["1.", "2."]), column(80, 200, ["Moor", "Pay"])) +
      put(80, 224, "\x95") +
      put(100, 224, "In cash");
    expect(await markdownOf(items)).toBe("1. Moor\n2. Pay\n   - In cash");
  });
});

test("code keeps its lines, however its indentation is made, and typed prose is no code", async () => {
  const code =
    put(50, 200, "if (tide) {", 10, "C") +
    put(74, 212, "sail(*all*);", 10, "C") +
    put(50, 236, "  }  // done", 10, "C");
  expect(await markdownOf(column(50, 100, DUES).join("") + code)).toBe(
    `${dues}\n\n\`\`\`\nif (tide) {\n    sail(*all*);\n\n  }  // done\n\`\`\``,
  );
  const typed = [`${PILOTS[0]} ${PILOTS[1]}`, PILOTS[2]];
  expect(await markdownOf(column(50, 100, typed, "C").join(""))).toBe(pilots);
});

test("a form gives what was filled in, beside its labels", async () => {
  const box = (row: number) => `/Rect [150 ${696 - 20 * row} 300 ${712 - 20 * row}]`;
  const labels = ["Ship", "Flag", "Laden", "Code", "Berth"]
    .map((label, row) => put(50, 100 + 20 * row, label))
    .join("");
  const annotations = [
    `/Subtype /Widget /FT /Tx /T (a) /V (Tern) ${box(0)}`,
    `/Subtype /Widget /FT /Ch /Ff 131072 /T (b) /V (NO) /Opt [[(DK) (Denmark)] [(NO) (Norway)]] ${box(1)}`,
    `/Subtype /Widget /FT /Btn /T (c) /V /Yes /AS /Yes /AP << /N << /Yes 3 0 R >> >> ${box(2)}`,
    `/Subtype /Widget /FT /Tx /Ff 8192 /T (d) /V (a password) ${box(3)}`,
    `/Subtype /Widget /FT /Tx /F 2 /T (e) /V (hidden) ${box(3)}`,
    `/Subtype /FreeText /Contents (North 4) ${box(4)}`,
  ];
  const { text } = await read({ content: labels + put(150, 180, "______________"), annotations });
  expect(text).toBe("Ship\tTern\nFlag\tNorway\nLaden\t☒\nCode\nBerth\tNorth 4");
});

describe("running heads", () => {
  const pages = (margins: (page: number) => string) =>
    [DUES, PILOTS, BASIN, DUES].map((lines, index) => margins(index + 1) + column(50, 300, lines).join(""));
  const body = [dues, pilots, basin, dues];

  test.each([
    [
      "that alternate",
      (page) => put(50, 40, page % 2 ? "Port Notices" : "Spring issue", 8) + put(300, 770, `- ${page + 30} -`),
    ],
    [
      "that name the section",
      (page) => put(50, 40, ["Dues", "Pilots", "Basin", "Lights"][page - 1]) + put(500, 40, `${page + 7}`),
    ],
    ["of two lines", (page) => put(50, 760, "Harbour Trust") + put(50, 772, `Page ${page} of 4`)],
  ])("%s are dropped", async (_, margins) => {
    expect(await markdownOf(...pages(margins))).toBe(body.join("\n\n"));
  });

  test("are not the lines of a paragraph that pages happen to share", async () => {
    const { text } = await read(...pages(() => put(50, 40, "Port Notices", 8) + column(50, 80, PILOTS).join("")));
    expect(text).toBe(body.map((own) => `${pilots}\n\n${own}`).join("\n\n"));
  });

  test("are not numbered headings, nor figures that differ", async () => {
    const { markdown } = await read(
      ...pages((page) => put(50, 40, `Question ${page}`, 10, "B") + put(50, 770, `Marks: ${page * page}`)),
    );
    expect(markdown).toBe(
      body.map((text, index) => `# Question ${index + 1}\n\n${text}\n\nMarks: ${(index + 1) ** 2}`).join("\n\n"),
    );
  });
});

test("each chunk links to the page on which it begins, in a paragraph or a table too", async () => {
  const rows = (...names: string[]) =>
    inTurn(column(50, 400, ["Ship", ...names]), column(150, 400, ["Tons", "10", "20"]));
  const { markdown, anchors } = await read(
    column(50, 300, [...DUES.slice(0, 2)]).join(""),
    "",
    column(50, 300, ["and are spent on the lights. Pay", "them at the office on the pier."]).join("") +
      rows("Tern", "Kite"),
    rows("Skua", "Swan"),
  );
  const linkTo = linker("http://x.test/a.pdf", anchors);
  const chunks = chunkMarkdown(markdown, { maxCharacters: 60 }).map(({ text, offset }) => [
    text.slice(-13),
    linkTo(offset).slice(19),
  ]);
  expect(chunks).toEqual([
    [" first day of", "#page=1"],
    ["n the lights.", "#page=1"],
    [" on the pier.", "#page=3"],
    ["| Kite | 20 |", "#page=3"],
    ["| Swan | 20 |", "#page=4"],
  ]);
});

test("a page that cannot be loaded is reported", async () => {
  const bytes = Buffer.from(
    pdfOf(put(50, 99, "One"), put(50, 99, "Two"))
      .toString("latin1")
      .replace(/(\/Kids \[\d+ 0 R) \d\d/, "$1 99"),
    "latin1",
  );
  expect(await readDocument("pdf", bytes, "It")).toMatchObject({
    text: "One",
    unreadPages: [{ page: 2, reason: "it is damaged" }],
  });
});

test("a PDF past a limit is refused, and the next is read", async () => {
  await expect(read(...Array(10_001).fill(""))).rejects.toThrow("10,001 pages, past the limit of 10,000");
  const block = deflateRawSync(Buffer.alloc(2 ** 20, " "), { finishFlush: constants.Z_FULL_FLUSH });
  const content = Buffer.concat([Buffer.from([0x78, 0x9c]), ...Array(900).fill(block)]);
  await expect(read({ content })).rejects.toThrow("unpacks, past the limit of 512 MiB");
  expect(await markdownOf(put(50, 99, "Sound"))).toBe("Sound");
});
