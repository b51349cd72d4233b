import { api } from "../api/client.ts";
import type { Report } from "../api/types.ts";
import { go, to } from "../route.ts";
import { Action } from "./action.tsx";
import { ParamsField, readParams } from "./form.tsx";

const show = ({ run }: Report) => go(to.run(run));

export function StartRun({ source, primary }: { source: string; primary?: boolean }) {
  return (
    <Action
      label="Start a run"
      ask={`Start a run of ${source}`}
      verb="Start"
      primary={primary}
      act={({ params }) => api("startRun", { source, params: readParams(params) }).then(show)}
    >
      <ParamsField />
    </Action>
  );
}

/** Where the source's code has changed, a retry is a new run. */
export function Retry({ report: { run, state, mode, requests, records, prunedAt } }: { report: Report }) {
  const hasLeftovers = state === "incomplete" || state === "cancelled" || requests.failed + records.rejected > 0;
  if (!hasLeftovers || state === "running" || state === "paused" || mode === "preview" || prunedAt) return null;
  return <Action label="Retry" primary act={() => api("retryRun", { run }).then(show)} />;
}

export function RunActions({ report }: { report: Report }) {
  const { run, state, mode, endedAt, release } = report;
  const isPaused = state === "paused";
  return (
    <>
      {!endedAt && (
        <Action label={isPaused ? "Resume" : "Pause"} act={() => api(isPaused ? "resumeRun" : "pauseRun", { run })} />
      )}
      {!endedAt && (
        <Action label="Cancel" ask={`Cancel run ${run}?`} verb="Cancel the run" act={() => api("cancelRun", { run })}>
          <p>Its open requests are dropped, and nothing is released.</p>
        </Action>
      )}
      <Retry report={report} />
      {state === "incomplete" && mode !== "preview" && !release && (
        <Action label="Release" ask={`Release run ${run} as it is?`} act={() => api("releaseRun", { run })}>
          <p>It is incomplete. Consumers will get its records all the same. Only a rollback takes that back.</p>
        </Action>
      )}
    </>
  );
}
