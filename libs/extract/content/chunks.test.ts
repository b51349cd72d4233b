import fc from "fast-check";
import { expect, test } from "vitest";
import { chunkMarkdown } from "./chunks.ts";

const textsOf = (markdown, maxCharacters) => chunkMarkdown(markdown, { maxCharacters }).map(({ text }) => text);

test("splits at headings, but not at what looks like one in code", () => {
  const chunks = chunkMarkdown("Intro\n\n# A *b*\n\n```\n# no\n```\n\n### C\n\nc\n\nD\n--\nd", { maxCharacters: 99 });
  expect(chunks.map(({ headings, text }) => [headings, text])).toEqual([
    [[], "Intro"],
    [["A b"], "# A *b*\n\n```\n# no\n```"],
    [["A b", "C"], "### C\n\nc"],
    [["A b", "D"], "D\n--\n\nd"],
  ]);
});

test("splits between paragraphs, then sentences, then words, and never inside a character", () => {
  expect(textsOf("One. Two.\n\nThree. Four.", 14)).toEqual(["One. Two.", "Three. Four."]);
  expect(textsOf("One two. Three four five six.", 14)).toEqual(["One two.", "Three four", "five six."]);
  expect(textsOf("😀😀😀", 3)).toEqual(["😀", "😀", "😀"]);
});

test("fences each piece of long code, and repeats a long table's header", () => {
  expect(textsOf("```py\nif a:\n  b()\n  c()\n```", 22)).toEqual(["```py\nif a:\n  b()\n```", "```py\n  c()\n```"]);
  expect(textsOf("|A|B|\n|-|-|\n|1|2|\n|3|4|", 20)).toEqual(["|A|B|\n|-|-|\n|1|2|", "|A|B|\n|-|-|\n|3|4|"]);
});

test("keeps code whole where it fits", () => {
  const code = "```\na\n\nb\n```";
  expect(textsOf(`# H\n\n${code}\n\nAfter.`, code.length)).toEqual(["# H", code, "After."]);
});

test("refuses a size that holds nothing", () => {
  expect(() => textsOf("a", 0)).toThrow("at least 2, not 0");
});

const words = fc
  .array(fc.constantFrom("ab", "cd.", "éf,", "😀", "語。", "g".repeat(40)), { minLength: 1, maxLength: 20 })
  .map((all) => all.join(" "));
const lines = fc.array(words, { minLength: 1, maxLength: 5 });
const block = fc.oneof(
  words,
  lines.map((rows) => `\`\`\`X\n${rows.join("\n")}\n\`\`\``),
  lines.map((rows) => `|X|X|\n|-|-|\n${rows.map((row) => `|${row}|ab|`).join("\n")}`),
  lines.map((rows) => rows.map((row) => `- ${row}`).join("\n")),
  words.map((text) => `[ab]: /cd "${text}"`),
);
const body = fc.array(block, { maxLength: 4 }).map((blocks) => blocks.join("\n\n"));
const sections = fc.array(fc.tuple(fc.constantFrom("# a", "## a", "## b", "### c"), body), {
  minLength: 1,
  maxLength: 5,
});
const sizes = fc.integer({ min: 2, max: 300 });
const documentOf = (parts) => parts.flat().join("\n\n");

test("loses nothing, keeps the bound, and gives distinct keys", () => {
  // Fences and the headers of tables are repeated, and are made of these characters only.
  const content = (text) => text.replace(/[\s`X|-]/g, "");
  const property = fc.property(sections, sizes, (parts, maxCharacters) => {
    const chunks = chunkMarkdown(documentOf(parts), { maxCharacters });
    expect(content(chunks.map(({ text }) => text).join(""))).toBe(content(documentOf(parts)));
    expect(chunks.filter(({ text }) => text.length > maxCharacters || !text.trim() || !text.isWellFormed())).toEqual(
      [],
    );
    expect(new Set(chunks.map(({ key }) => key)).size).toBe(chunks.length);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("an edit to one section leaves the chunks of the others as they were", () => {
  const property = fc.property(sections, sections, body, body, sizes, (before, after, old, edited, maxCharacters) => {
    const others = (text) =>
      chunkMarkdown(documentOf([...before, ["#### edited", text], ...after]), { maxCharacters })
        .filter(({ headings }) => headings.at(-1) !== "edited")
        .map(({ offset, ...chunk }) => chunk);
    expect(others(edited)).toEqual(others(old));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
