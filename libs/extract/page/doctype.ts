import { type Token, Tokenizer } from "parse5";

/** A site's pages all have the same. */
let last: { written: string; token: Token.DoctypeToken } | undefined;

/** Reads the parts of `<!DOCTYPE …>` with parse5's own tokenizer. */
export function doctypeOf(written: string): Token.DoctypeToken {
  if (last?.written !== written) {
    const ignore = (): void => {};
    const others = { onComment: ignore, onStartTag: ignore, onEndTag: ignore, onEof: ignore };
    const characters = { onCharacter: ignore, onNullCharacter: ignore, onWhitespaceCharacter: ignore };
    const onDoctype = (token: Token.DoctypeToken): void => {
      last = { written, token };
    };
    new Tokenizer({}, { onDoctype, ...others, ...characters }).write(written, true);
  }
  if (last?.written !== written) throw new Error(`${written} is not a document type`);
  return last.token;
}
