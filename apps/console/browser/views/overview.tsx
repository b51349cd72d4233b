import type { Output } from "#built/libs/client/api-client.js";
import { PAGE_SIZE, useCall } from "../api/reading.ts";
import type { Source } from "../api/types.ts";
import { clip, pairs } from "../format.ts";
import { href, to, useRoute } from "../route.ts";
import { Heading, Loaded, Section } from "../widgets/layout.tsx";
import { RunProgress } from "../widgets/progress.tsx";
import { Dismiss, Retry, StartRun } from "../widgets/run-actions.tsx";
import { RunState, recordsFound } from "../widgets/run-columns.tsx";
import { type Column, PagedTable } from "../widgets/table.tsx";
import { Badge, None, RunLink, Time } from "../widgets/text.tsx";
import { Throughput } from "../widgets/throughput.tsx";
import { Waits } from "../widgets/waits.tsx";

const EVERY_MS = 2000;
const RUNS_PLOTTED = 4;
const DETAIL_CHARACTERS = 300;

function LatestState({ source: { problem, latestRun } }: { source: Source }) {
  if (problem) return <Badge tone="bad">does not load</Badge>;
  return latestRun ? <RunState report={latestRun} /> : <Badge tone="plain">never run</Badge>;
}

function nextTick({ schedules }: Source): string | null {
  return schedules.flatMap(({ nextAt }) => nextAt ?? []).sort()[0] ?? null;
}

const SOURCE_COLUMNS: Column<Source>[] = [
  ["Source", ({ name }) => <a href={to.source(name)}>{name}</a>, "wide"],
  ["State", (source) => <LatestState source={source} />],
  ["Latest", ({ latestRun }) => <RunLink run={latestRun?.run ?? null} />],
  ["Requests", ({ latestRun }) => (latestRun ? <RunProgress report={latestRun} /> : <None />)],
  ["Records", ({ latestRun }) => (latestRun ? recordsFound(latestRun) : <None />), "number"],
  ["Started", ({ latestRun }) => <Time at={latestRun?.startedAt ?? null} />, "number"],
  ["Released", ({ release }) => <RunLink run={release} />, "number"],
  ["Next run", (source) => <Time at={nextTick(source)} />, "number"],
  ["Actions", ({ name, problem }) => !problem && <StartRun source={name} />, "buttons"],
];

type Concern = Output<"listConcerns">["items"][number];

function linkTo({ about, id, actions }: Concern): string | null {
  return {
    file: null,
    heldRun: actions.includes("release") ? to.review(id) : to.run(id),
    openRun: to.run(id),
    schedule: href("schedules"),
    backfill: to.backfill(id),
    deliveries: to.deliveries(id),
    domain: to.domain(id),
  }[about];
}

function ConcernItem({ concern }: { concern: Concern }) {
  const { level, id, title, details, actions } = concern;
  const link = linkTo(concern);
  return (
    <li>
      <Badge tone={level === "problem" ? "bad" : "warn"}>{level}</Badge>
      <div>
        <strong>{link ? <a href={link}>{title}</a> : title}</strong>
        {details.map((detail) => (
          <p key={detail}>{clip(detail, DETAIL_CHARACTERS)}</p>
        ))}
      </div>
      <div class="actions">
        <Retry report={{ run: id, actions }} />
        <Dismiss report={{ run: id, actions }} />
      </div>
    </li>
  );
}

function Concerns() {
  return (
    <Loaded reading={useCall("listConcerns", {}, EVERY_MS)}>
      {({ items, isPartial }) => (
        <>
          {isPartial && (
            <p class="notice warn">Only 1,000 each of the held runs, open runs and active domains were read.</p>
          )}
          {items.length === 0 ? (
            <p class="notice good">Nothing needs attention.</p>
          ) : (
            <ul class="card concerns">
              {items.map((concern) => (
                <ConcernItem key={`${concern.about} ${concern.id} ${concern.level}`} concern={concern} />
              ))}
            </ul>
          )}
        </>
      )}
    </Loaded>
  );
}

function Running() {
  const open = useCall("listRuns", { open: true, limit: PAGE_SIZE }, EVERY_MS).value?.items ?? [];
  const running = open.filter(({ state }) => state === "running");
  if (running.length === 0) return null;
  const all = <a href={href("runs", { open: "true" })}>All open runs</a>;
  return (
    <Section title="Running now" aside={open.length > RUNS_PLOTTED && all}>
      <div class="columns">
        {running.slice(0, RUNS_PLOTTED).map((report) => (
          <div key={report.run} class="card padded live">
            <header>
              <a href={to.run(report.run)} title={pairs(report.params)}>
                {report.source}: run {report.run}
              </a>
              <RunProgress report={report} />
            </header>
            <Throughput report={report} />
            <Waits report={report} />
          </div>
        ))}
      </div>
    </Section>
  );
}

export function Overview() {
  const { cursor } = useRoute().query;
  return (
    <>
      <Heading title="Overview">
        <StartRun label="Start any source" />
      </Heading>
      <Section title="Needs attention">
        <Concerns />
      </Section>
      <Running />
      <Section title="Sources">
        <PagedTable
          reading={useCall("listSources", { cursor }, EVERY_MS)}
          columns={SOURCE_COLUMNS}
          keyOf={({ name }) => name}
          empty="There are no sources. Put source files in the folder that CREEL_SOURCES names, and they appear here."
        />
      </Section>
    </>
  );
}
