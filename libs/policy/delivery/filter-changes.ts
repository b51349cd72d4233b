/** Which changes a webhook is told of. */
import { type Change, changedFields, fieldOf } from "../../model/change.ts";
import type { ChangeFilter, FieldCondition, Movement } from "../../model/destinations.ts";

/** 1.1 - 1 is not quite 0.1. */
const TOLERANCE = 1e-9;

/** A price is often kept as text, so that it stays exact. What is no number fails every comparison. */
function numberIn(value: unknown): number {
  if (typeof value === "number") return value;
  return typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : Number.NaN;
}

function hasMoved(by: number, from: number, least: Movement): boolean {
  if (least === true) return by > 0;
  const amount = typeof least === "number" ? least : (Math.abs(from) * Number.parseFloat(least)) / 100;
  return by > 0 && by >= amount * (1 - TOLERANCE);
}

function holds({ fell, rose, below, above, is }: FieldCondition, before: unknown, after: unknown): boolean {
  const [was, now] = [numberIn(before), numberIn(after)];
  return (
    (fell === undefined || hasMoved(was - now, was, fell)) &&
    (rose === undefined || hasMoved(now - was, was, rose)) &&
    (below === undefined || now < below) &&
    (above === undefined || now > above) &&
    (is === undefined || is === (after ?? null))
  );
}

export function hasFilter({ kinds, changes, fields, when }: ChangeFilter): boolean {
  return Boolean(kinds ?? changes ?? fields ?? when);
}

export function passes({ kinds, changes, fields, when }: ChangeFilter, change: Change): boolean {
  if ((kinds && !kinds.includes(change.kind)) || (changes && !changes.includes(change.change))) return false;
  const changed = changedFields(change);
  const touches = (names: string[]): boolean => names.some((name) => changed.includes(name));
  if (fields && !touches(fields)) return false;
  if (!when) return true;
  return (
    change.after !== null &&
    touches(Object.keys(when)) &&
    Object.entries(when).every(([field, condition]) =>
      holds(condition, fieldOf(change.before, field), fieldOf(change.after, field)),
    )
  );
}
