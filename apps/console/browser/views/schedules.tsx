import { api } from "../api/client.ts";
import { CALM_MS, PAGE_SIZE, useCall } from "../api/reading.ts";
import type { Schedule } from "../api/types.ts";
import { clockTime, counted, pairs } from "../format.ts";
import { to, useRoute } from "../route.ts";
import { Action } from "../widgets/action.tsx";
import { Field, type Values } from "../widgets/form.tsx";
import { Heading } from "../widgets/layout.tsx";
import { readParams, SourceAndParamFields } from "../widgets/param-fields.tsx";
import { type Column, PagedTable } from "../widgets/table.tsx";
import { Badge, None, RunLink, Time } from "../widgets/text.tsx";

function ScheduleState({ of: { paused, problem, skipped } }: { of: Schedule }) {
  if (paused) return <Badge tone="warn">paused</Badge>;
  if (problem)
    return (
      <>
        <Badge tone="bad">cannot fire</Badge>
        <p class="bad">{problem}</p>
      </>
    );
  return skipped > 0 ? (
    <Badge tone="warn">skipped {counted(skipped, "tick")}</Badge>
  ) : (
    <Badge tone="good">active</Badge>
  );
}

function ScheduleActions({ of: { schedule, source, cron, paused, origin } }: { of: Schedule }) {
  const call = paused ? "resumeSchedule" : "pauseSchedule";
  return (
    <>
      <Action label={paused ? "Resume" : "Pause"} call={call} act={() => api(call, { schedule })} />
      {origin === "api" && (
        <Action
          label="Remove"
          call="removeSchedule"
          ask="Remove this schedule?"
          act={() => api("removeSchedule", { schedule })}
        >
          <p>
            {source} will no longer run at <code>{cron}</code>.
          </p>
        </Action>
      )}
    </>
  );
}

function NextRun({ of: { nextAt, timeZone } }: { of: Schedule }) {
  if (!nextAt) return <None />;
  return (
    <>
      <p title={timeZone}>{clockTime(nextAt, timeZone)}</p>
      <p class="faint">
        <Time at={nextAt} />
      </p>
    </>
  );
}

const COLUMNS: Column<Schedule>[] = [
  ["Source", ({ source }) => <a href={to.source(source)}>{source}</a>],
  ["State", (schedule) => <ScheduleState of={schedule} />],
  [
    "Cron",
    ({ cron, timeZone }) => (
      <>
        <code>{cron}</code>
        <p class="faint">{timeZone}</p>
      </>
    ),
  ],
  ["Set in", ({ origin }) => (origin === "api" ? "the API" : "the source")],
  ["Params", ({ params }) => <code>{pairs(params)}</code>, "wide"],
  ["Last run", ({ lastRun }) => <RunLink run={lastRun} />],
  ["Next run", (schedule) => <NextRun of={schedule} />, "number"],
  ["Actions", (schedule) => <ScheduleActions of={schedule} />, "buttons"],
];

function add(values: Values) {
  const { params, rest } = readParams(values);
  return api("addSchedule", { source: "", cron: "", ...rest, params });
}

export function Schedules() {
  const { cursor } = useRoute().query;
  return (
    <>
      <Heading title="Schedules">
        <Action label="Add a schedule" call="addSchedule" ask="Add a schedule" verb="Add" primary act={add}>
          <SourceAndParamFields />
          <Field name="cron" label="Cron expression" example="0 3 * * *" required />
          <Field name="timeZone" label="Time zone" example="UTC" suggestions={Intl.supportedValuesOf("timeZone")} />
        </Action>
      </Heading>
      <PagedTable
        reading={useCall("listSchedules", { cursor, limit: PAGE_SIZE }, CALM_MS)}
        columns={COLUMNS}
        keyOf={({ schedule }) => schedule}
        empty='There are no schedules. Add one here, or give a source a "schedule" field.'
      />
    </>
  );
}
