import { LRUCache } from "lru-cache";

const DAY_MS = 86_400_000;

const offsetFormats = new LRUCache<string, Intl.DateTimeFormat>({
  max: 100,
  memoMethod: (timeZone) => new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }),
});

export function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(offsetFormats.memo(timeZone));
  } catch {
    return false;
  }
}

/** How far a zone's clocks are ahead of UTC at an instant. */
export function offsetMs(instant: number, timeZone: string): number {
  const [, sign, hours = 0, minutes = 0] =
    /GMT([+−-])(\d\d):(\d\d)/.exec(offsetFormats.memo(timeZone).format(instant)) ?? [];
  return (sign === "+" ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** Where the clocks change, a time that comes twice is the first, and one that is skipped is read by the old offset. */
export function instantIn(clockMs: number, timeZone: string): string {
  const [earlier = 0, later = 0] = [-DAY_MS, DAY_MS].map((shift) => offsetMs(clockMs + shift, timeZone));
  const offset = [earlier, later].find((candidate) => offsetMs(clockMs - candidate, timeZone) === candidate) ?? earlier;
  return new Date(clockMs - offset).toISOString();
}
