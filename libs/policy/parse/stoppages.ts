/** When a run's pages have stopped parsers so often that the run is paused. */

/** A crash costs every source its work in hand, and a time-out only a thread, so crashes may be far rarer. */
const LIMITS = {
  timeout: { pages: 5, among: 50, did: "ran for longer than limits.handlerSeconds" },
  crash: { pages: 3, among: 500, did: "killed their parser's process" },
};

export type Stoppage = keyof typeof LIMITS;

/** For each kind, how many of the run's requests had ended at each of the latest ones. */
export type Stoppages = Partial<Record<Stoppage, number[]>>;

export function afterStoppage(
  before: Stoppages,
  { stoppage, url }: { stoppage: Stoppage; url: string },
  requestsEnded: number,
): { stoppages: Stoppages; pauseReason: string | null } {
  const { pages, among, did } = LIMITS[stoppage];
  const recent = [...(before[stoppage] ?? []).filter((at) => requestsEnded - at < among), requestsEnded].slice(-pages);
  return {
    stoppages: { ...before, [stoppage]: recent },
    pauseReason: recent.length < pages ? null : `${pages} pages within ${among} requests ${did}. The last was ${url}`,
  };
}
