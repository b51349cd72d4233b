import { FetchFault } from "./engine.ts";

/** Runs work that may not heed a signal, for no longer than the limit. Its signal is aborted however it ends. */
export async function beforeDeadline<Result>(
  { timeoutMs, signal }: { timeoutMs: number; signal: AbortSignal },
  subject: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const over = new AbortController();
  const giveUp = (): void => over.abort(signal.reason);
  const timer = setTimeout(
    () => over.abort(new FetchFault("timeout", `${subject} did not finish within the limit of ${timeoutMs / 1000} s`)),
    timeoutMs,
  );
  signal.addEventListener("abort", giveUp);
  try {
    return await new Promise((resolve, reject) => {
      over.signal.addEventListener("abort", () => reject(over.signal.reason));
      work(over.signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
    over.abort();
  }
}
