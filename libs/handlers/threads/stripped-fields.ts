import type { z } from "zod";
import { isPlainObject } from "../../util/json.ts";

type Schema = z.core.$ZodType | undefined;

/** Undefined for a schema that another version of zod made. */
function definitionOf(schema: Schema): z.core.$ZodTypes["_zod"]["def"] | undefined {
  const definition = (schema as z.core.$ZodTypes | undefined)?._zod?.def;
  if (definition?.type === "lazy") return definitionOf(definition.getter());
  return definition && "innerType" in definition ? definitionOf(definition.innerType) : definition;
}

/** The schema says what it strips where it is plain enough to. Elsewhere, as in a union, the result shows it. */
function* walk(schema: Schema, given: unknown, kept: unknown, prefix: string): Generator<string> {
  if (typeof given !== "object" || given === null || given === kept) return;
  const definition = definitionOf(schema);
  if (definition?.type === "pipe") {
    // A field that a transform has read and renamed is not lost, so its result tells nothing.
    yield* walk(definition.in, given, undefined, prefix);
  } else if (Array.isArray(given)) {
    const element = definition?.type === "array" ? definition.element : undefined;
    const items: unknown[] = Array.isArray(kept) ? kept : [];
    if (!element && items.length === 0) return;
    for (const [index, item] of given.entries()) yield* walk(element, item, items[index], prefix);
  } else {
    const object = definition?.type === "object" && !definition.catchall ? definition : undefined;
    const result = isPlainObject(kept) ? kept : undefined;
    const known = object?.shape ?? result;
    if (!known) return;
    for (const [name, value] of Object.entries(given)) {
      if (Object.hasOwn(known, name)) yield* walk(object?.shape[name], value, result?.[name], `${prefix}${name}.`);
      else if (value !== undefined) yield prefix + name;
    }
  }
}

/** The fields of `given` that `schema` left out of `kept`, nested ones with dots. A list adds nothing to a name. */
export function strippedFields(schema: z.ZodType, given: unknown, kept: unknown): string[] {
  return [...new Set(walk(schema, given, kept, ""))];
}
