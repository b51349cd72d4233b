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
function walk(schema: Schema, given: unknown, kept: unknown, prefix: string, stripped: Set<string>): void {
  if (typeof given !== "object" || given === null || given === kept) return;
  const definition = definitionOf(schema);
  if (definition?.type === "pipe") {
    // A field that a transform has read and renamed is not lost, so its result tells nothing.
    walk(definition.in, given, undefined, prefix, stripped);
  } else if (Array.isArray(given)) {
    const element = definition?.type === "array" ? definition.element : undefined;
    const items: unknown[] = Array.isArray(kept) ? kept : [];
    if (!element && items.length === 0) return;
    for (const [index, item] of given.entries()) walk(element, item, items[index], prefix, stripped);
  } else {
    const object = definition?.type === "object" && !definition.catchall ? definition : undefined;
    const result = isPlainObject(kept) ? kept : undefined;
    const known = object?.shape ?? result;
    if (!known) return;
    for (const [name, value] of Object.entries(given)) {
      if (Object.hasOwn(known, name)) walk(object?.shape[name], value, result?.[name], `${prefix}${name}.`, stripped);
      else if (value !== undefined) stripped.add(prefix + name);
    }
  }
}

/** The fields of `given` that `schema` left out of `kept`, nested ones with dots. A list adds nothing to a name. */
export function strippedFields(schema: z.ZodType, given: unknown, kept: unknown): string[] {
  const stripped = new Set<string>();
  walk(schema, given, kept, "", stripped);
  return [...stripped];
}
