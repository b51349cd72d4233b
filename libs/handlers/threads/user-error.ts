import { messageOf } from "../../util/errors.ts";
import { framesIn, placeOf } from "../source/frames.ts";

/** An error's message, with the innermost place in the user's own code that it passed through. */
export function describeUserError(error: unknown): string {
  if (!(error instanceof Error)) return `threw ${messageOf(error)}`;
  const [innermost] = framesIn(error.stack);
  const place = innermost && placeOf(innermost.bundle, innermost.frame);
  const name = /^(Error|UsageError|CreelError)$/.test(error.name) ? "" : `${error.name}: `;
  const message = `${name}${error.message.slice(0, 2000)}`;
  return place ? `${message} (at ${place.file}:${place.line + 1}:${place.column + 1})` : message;
}
