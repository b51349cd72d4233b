export interface Target {
  bound: "at least" | "at most" | "under";
  value: number;
}

export interface Figure {
  label: string;
  value: number;
  unit: string;
  target?: Target;
  /** For a limit that every run must keep, where a median would hide a breach. */
  takesHighest?: boolean;
}

export const atLeast = (value: number): Target => ({ bound: "at least", value });
export const atMost = (value: number): Target => ({ bound: "at most", value });
export const under = (value: number): Target => ({ bound: "under", value });

export function figure(label: string, value: number, unit: string, target?: Target): Figure {
  if (!Number.isFinite(value)) throw new Error(`"${label}" came out as ${value}. Try a larger --scale.`);
  return { label, value, unit, target };
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (Number(sorted[Math.floor(middle)]) + Number(sorted[Math.ceil(middle)])) / 2;
}

/** Measures `runs` times, and gives the median of each figure. */
export async function medians(runs: number, measure: () => Promise<Figure[]>): Promise<Figure[]> {
  const all: Figure[] = [];
  for (let run = 1; run <= runs; run++) {
    console.error(`  run ${run} of ${runs}`);
    all.push(...(await measure()));
  }
  return [...new Map(all.map((one) => [one.label, one])).values()].map((one) => {
    const values = all.filter(({ label }) => label === one.label).map(({ value }) => value);
    return { ...one, value: one.takesHighest ? Math.max(...values) : median(values) };
  });
}

export function formatFigures(figures: Figure[]): string {
  const width = Math.max(...figures.map(({ label }) => label.length));
  const lines = figures.map(({ label, value, unit, target }) => {
    const verdict = target ? `${target.bound} ${target.value}: ${isMet(value, target) ? "met" : "MISSED"}` : "";
    const digits = value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0 });
    return `  ${label.padEnd(width)}  ${digits.padStart(9)} ${unit.padEnd(9)} ${verdict}`.trimEnd();
  });
  return lines.join("\n");
}

function isMet(value: number, target: Target): boolean {
  return { "at least": value >= target.value, "at most": value <= target.value, under: value < target.value }[
    target.bound
  ];
}
