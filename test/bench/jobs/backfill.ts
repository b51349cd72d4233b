import { setTimeout as sleep } from "node:timers/promises";
import type { Report } from "../../../libs/ledger/reports/report.ts";
import { serve } from "../../site/serve.ts";
import { FLAT_OUT, SOURCE } from "../rig/creel.ts";
import { atMost, figure } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import { onEachSide, withCoordinator } from "../rig/ledger.ts";

const WINDOWS = 1_000;
const RECORDS_A_WINDOW = 50;
/** Enough that the ledger sets the pace, and not the timer that starts windows. */
const PARALLEL = 16;
const POLL_MS = 1_000;
const MOST_POLLS = 3_600;
const DAY_MS = 86_400_000;

/** Each window is a page of records of its own. The first and last tenths, a start and a tail, are left out. */
export const backfill: Job = (options) =>
  onEachSide(options, (side) =>
    closing(
      serve(({ url }, response) => {
        const items = Array.from({ length: RECORDS_A_WINDOW }, (_, index) => ({ id: `${url}/${index}` }));
        response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(items));
      }),
      (site) =>
        withCoordinator(side, {}, async ({ workspace }) => {
          const windows = scaled(WINDOWS, options, 20);
          workspace.source(
            SOURCE,
            `params: z.object({ from: z.string(), to: z.string() }),
            start: ({ from }) => ["${site.url}/" + from.slice(0, 10)],
            politeness: ${JSON.stringify(FLAT_OUT)},
            records: { item: { key: "id" } },
            handlers: { parse(page, { emit }) { for (const item of page.json()) emit("item", item); } }`,
          );
          const range = { from: new Date(0), to: new Date(windows * DAY_MS), step: "1d" };
          let state = await workspace.api("/backfills", { source: SOURCE, ...range, parallel: PARALLEL });
          for (let polls = 0; polls < MOST_POLLS && ["pending", "running"].includes(state.state); polls++) {
            await sleep(POLL_MS);
            state = await workspace.api(`/backfills/${state.backfill}`);
          }
          if ((await workspace.records(SOURCE)).length !== windows * RECORDS_A_WINDOW)
            throw new Error(`The backfill did not release every record: ${JSON.stringify(state.progress)}`);
          const endsMs: number[] = [];
          for (const { run } of state.windows) {
            const { endedAt }: Report = await workspace.api(`/runs/${run}`);
            endsMs.push(Date.parse(endedAt ?? ""));
          }
          endsMs.sort((a, b) => a - b);
          const msAWindow = (from: number, to: number) =>
            (Number(endsMs[Math.round(to * windows)]) - Number(endsMs[Math.round(from * windows)])) /
            ((to - from) * windows);
          const [early, late] = [msAWindow(0.1, 0.4), msAWindow(0.6, 0.9)];
          return [
            figure("early windows", early, "ms each"),
            figure("late windows", late, "ms each"),
            figure("late against early", (100 * late) / early, "%", atMost(125)),
          ];
        }),
    ),
  );
