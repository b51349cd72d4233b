import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = { least: 25, most: 400, shareOfElapsed: 0.2, beforeCue: 1500 };

/**
 * Waits for `probe` to give something truthy, and gives that. A probe that throws is asked again. An asynchronous one
 * costs the service that it asks, so it is asked less often as the wait grows. A `cue` is the likely sign of success,
 * before which the probe is seldom asked.
 */
export async function until<Value>(
  what: string,
  probe: () => Value | Promise<Value>,
  timeoutMs = 120_000,
  cue?: Promise<unknown>,
): Promise<NonNullable<Value>> {
  const began = performance.now();
  let cause: unknown;
  let isCued = cue === undefined;
  while (performance.now() - began < timeoutMs) {
    let answer: Value | Promise<Value> | undefined;
    try {
      answer = probe();
      const value = await answer;
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    const share = answer instanceof Promise ? (performance.now() - began) * POLL_MS.shareOfElapsed : 0;
    if (isCued) await sleep(Math.min(Math.max(share, POLL_MS.least), POLL_MS.most));
    else isCued = (await Promise.race([cue?.then(() => true), sleep(POLL_MS.beforeCue, false)])) === true;
  }
  throw new Error(`Timed out waiting for ${what}`, { cause });
}
