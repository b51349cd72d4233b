import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import { InvalidFields } from "./errors.ts";

/** Names the nearest of `known`, or lists them all where none is near. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return "There are none";
  const nearest = closest(name, known);
  if (distance(name.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, name.length * 0.6)) {
    return `Did you mean "${nearest}"?`;
  }
  return `The nearest is "${nearest}", of: ${known.join(", ")}`;
}

/** An object whose unknown fields are errors that name the nearest known one. */
export function options<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => `unknown field "${key}". ${suggest(key, Object.keys(shape))}`).join("; ")
        : undefined,
  }) as z.ZodObject<Shape, z.core.$strict>;
}

interface Issue {
  path: PropertyKey[];
  message: string;
}

export function describeIssues(issues: readonly Issue[]): string {
  return issues
    .map(({ path, message }) => (path.length ? `${z.core.toDotPath(path)}: ${message}` : message))
    .join("; ");
}

export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  subject: string,
  context?: z.core.ParseContext<z.core.$ZodIssue>,
): z.output<Schema> {
  const result = schema.safeParse(value, context);
  if (result.success) return result.data;
  const { issues } = result.error;
  const faults = issues.map(({ path, message }) => ({ field: path.join("."), detail: message }));
  throw new InvalidFields(`${subject}: ${describeIssues(issues)}`, faults);
}
