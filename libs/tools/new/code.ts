/** The only ways in which a page's text enters generated code. */
import { printable } from "../../util/printable.ts";

const IDENTIFIER = /^[a-z_$][\w$]*$/i;

export function literal(text: string): string {
  return printable(JSON.stringify(text)).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
}

export function propertyName(name: string): string {
  return IDENTIFIER.test(name) ? name : literal(name);
}

/** Reads a path of properties, any of which may be missing where `optional` is set. */
export function access(path: string[], optional = false): string {
  const steps = path.map((name, index) => {
    const mayLack = optional && index > 0;
    return IDENTIFIER.test(name) ? `${mayLack ? "?." : "."}${name}` : `${mayLack ? "?." : ""}[${literal(name)}]`;
  });
  return steps.join("");
}

export function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

export function block(opening: string, lines: string[], closing: string): string[] {
  return [opening, ...indent(lines), closing];
}
