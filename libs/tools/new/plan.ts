import { block, indent, literal } from "./code.ts";

/** How records of one kind are read. All but `kind` and `summary` is code. */
export interface Reader {
  kind: string;
  /** The properties of the kind's declaration. */
  declaration: string[];
  statements: string[];
  summary: string;
}

/** A source to be written. All but `findings` is code. */
export interface Plan {
  start: string[];
  /** Further properties of the source. */
  settings?: string[];
  reader: Reader;
  handlers: Record<string, string[]>;
  /** What was seen, for the user. */
  findings: string[];
}

/** Without its strings, so that a page's words are not taken for code. */
function bareCode(lines: string[]): string {
  return lines.join("\n").replace(/"(?:[^"\\]|\\.)*"|\/\/.*/g, "");
}

function handlerLines(name: string, statements: string[]): string[] {
  const code = bareCode(statements);
  const used = ["emit", "follow"].filter((helper) => code.includes(`${helper}(`));
  return block(`${code.includes("await ") ? "async " : ""}${name}(page, { ${used.join(", ")} }) {`, statements, "},");
}

export function sourceText(name: string, { start, settings = [], reader, handlers }: Plan): string {
  const properties = [
    `name: ${literal(name)},`,
    "// Where the site's operator can reach you. It is sent in the User-Agent.",
    '// contact: "mailto:you@example.org",',
    ...block("start: [", start, "],"),
    ...settings,
    "// Requests a second. Raise it only for a site that can take more.",
    "politeness: { rate: 1 },",
    "// For a short first try:",
    "// limits: { maxPages: 20 },",
    ...block("records: {", block(`${reader.kind}: {`, reader.declaration, "},"), "},"),
    ...block(
      "handlers: {",
      Object.entries(handlers).flatMap(([handler, statements]) => handlerLines(handler, statements)),
      "},",
    ),
  ];
  const code = bareCode(properties);
  const imports = ["feed", "sitemap", "z"].filter((helper) => new RegExp(`(?<![.\\w])${helper}[(.]`).test(code));
  return [
    `import { ${["defineSource", ...imports].join(", ")} } from "creel";`,
    "",
    "export default defineSource({",
    ...indent(properties),
    "});\n",
  ].join("\n");
}
