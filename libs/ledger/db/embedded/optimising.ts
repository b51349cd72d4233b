/**
 * V8 compiles a WebAssembly function quickly at its first call, and again with the optimiser once it has used up a budget.
 * A call, or a turn of a loop, is charged the size of the code that it spans. So Postgres's giant switch statements would
 * be optimised at once, for more CPU than a short command's work. A charge is at most a quarter of the budget that was set
 * when the function was first called, whereas each function's own budget is fixed when Postgres is loaded.
 */
import { setFlagsFromString } from "node:v8";

const POSTGRES_BUDGET = 120_000_000;
const OTHERS_BUDGET = 500_000_000;
const MOST_CHARGED = { never: 0, "when hot": 500, "by size": OTHERS_BUDGET / 4 };

/** For the functions that are first called from now on. Other modules need "by size", which is also their budget. */
export function limitOptimising(when: keyof typeof MOST_CHARGED): void {
  setFlagsFromString(`--wasm-tiering-budget=${4 * MOST_CHARGED[when]}`);
}

/** Before Postgres is loaded. Most of its functions are never called, so they need no checking either. */
export function prepareCompiler(): void {
  setFlagsFromString("--wasm-lazy-validation");
  setFlagsFromString(`--wasm-tiering-budget=${POSTGRES_BUDGET}`);
}
