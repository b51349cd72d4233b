const MAX_QUOTED_LENGTH = 120;

/** The start of a page's text, for an error message: on one line, and with nothing that a terminal would obey. */
export function quote(text: string): string {
  const start = text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text;
  return `"${start.toWellFormed().replace(/[\s\p{Cc}]+/gu, " ")}"`;
}
