import { paragraphOf } from "./inline.ts";
import { markdownOf } from "./markdown.ts";
import type { Rendering } from "./render.ts";

export function fromPlainText(text: string): Rendering {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  const paragraphs = lines
    .join("\n")
    .trim()
    .split(/\n{2,}/)
    .map((paragraph) => paragraphOf(paragraph.split("\n").map((value) => [{ type: "text", value }])));
  return { text, markdown: markdownOf(paragraphs) };
}

/** JSON, XML and the like, whose layout is part of their meaning. */
export function fromData(text: string, lang: string): Rendering {
  return { text, markdown: markdownOf([{ type: "code", lang, value: text.trimEnd() }]) };
}
