const RUNS = 3;
const MS = 7 * 86_400_000;

export const PATIENCE = "three runs and seven days";

/** For how long released runs have found a page lost, or a record in doubt. */
export interface Age {
  runs: number;
  ms: number;
}

/** Whether, counting the run in hand, it has lasted too long to be a bad day. */
export function isSitesWord(age: Age | null | undefined): boolean {
  return Boolean(age && age.runs + 1 >= RUNS && age.ms >= MS);
}
