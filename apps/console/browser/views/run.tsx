import { CALM_MS, LIVE_MS, useCall } from "../api/reading.ts";
import type { Report } from "../api/types.ts";
import { clip, count, pairs, size } from "../format.ts";
import { go, to } from "../route.ts";
import { Field, Form } from "../widgets/form.tsx";
import { Facts, Heading, Loaded, Section } from "../widgets/layout.tsx";
import { RunProgress } from "../widgets/progress.tsx";
import { RunActions } from "../widgets/run-actions.tsx";
import { RunState, recordsFound, timeTaken } from "../widgets/run-columns.tsx";
import { Table } from "../widgets/table.tsx";
import { Badge, CrawledUrl, RunLink, Time } from "../widgets/text.tsx";
import { Throughput } from "../widgets/throughput.tsx";

const REASON_CHARACTERS = 300;

function Figures({ report }: { report: Report }) {
  const { requests, records, network } = report;
  const figures: [name: string, value: string, isBad?: boolean][] = [
    ["Done", count(requests.done)],
    ["Open", count(requests.open)],
    ["Skipped", count(requests.skipped)],
    ["Failed", count(requests.failed), requests.failed > 0],
    ["Records", recordsFound(report)],
    ["Rejected", count(records.rejected), records.rejected > 0],
    ["Downloaded", size(network.bytes)],
    ["Time", timeTaken(report)],
  ];
  return (
    <dl class="figures">
      {figures.map(([name, value, isBad]) => (
        <div key={name} class={isBad ? "card bad" : "card"}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Checks({ report: { checks, endedAt } }: { report: Report }) {
  return (
    <Section title="Checks">
      <Table
        rows={checks.toSorted((a, b) => Number(a.passed) - Number(b.passed))}
        columns={[
          ["Result", ({ passed }) => <Badge tone={passed ? "good" : "bad"}>{passed ? "passed" : "failed"}</Badge>],
          ["Check", ({ name }) => <code>{name}</code>],
          ["Detail", ({ detail }) => detail, "wide"],
        ]}
        empty={endedAt ? "This run ended before it was checked." : "Checks are made when the run ends."}
      />
    </Section>
  );
}

function FailureGroups({ report: { run, endedAt } }: { report: Report }) {
  return (
    <Section title="Failures by cause" aside={<a href={to.failures(run)}>All failures</a>}>
      <Loaded reading={useCall("groupFailures", { run }, endedAt ? undefined : CALM_MS)}>
        {({ items }) => (
          <Table
            rows={items}
            columns={[
              ["Cause", ({ stage, cause }) => <a href={to.failures(run, { stage, cause })}>{cause}</a>],
              ["Stage", ({ stage }) => stage],
              ["Count", (group) => count(group.count), "number"],
              [
                "Example",
                ({ example }) => (
                  <>
                    <p>{clip(example.reason, REASON_CHARACTERS)}</p>
                    <CrawledUrl url={example.url} />
                  </>
                ),
                "wide",
              ],
            ]}
            empty="Nothing failed."
          />
        )}
      </Loaded>
    </Section>
  );
}

function tally(counts: Record<string, number>): string {
  return Object.entries(counts)
    .filter(([, amount]) => amount > 0)
    .map(([name, amount]) => `${name}: ${count(amount)}`)
    .join(" · ");
}

function Details({ report }: { report: Report }) {
  const { run, source, release, replacedBy } = report;
  const { hitRate: _, bytes: __, ...network } = report.network;
  return (
    <Section title="Details">
      <Facts
        facts={[
          ["Params", pairs(report.params)],
          ["Started", <Time at={report.startedAt} />],
          ["Release", release ? <a href={to.changes(source, run)}>What it changed</a> : "Not released"],
          ["Replaced by", replacedBy && <RunLink run={replacedBy} />],
          ["Kinds", tally(report.kinds)],
          ["Records", tally(report.records)],
          ["Network", tally(network)],
          ["HTTP statuses", tally(report.statuses)],
          ["Skipped", tally(report.skipped)],
          ["Went to onError", tally(report.handled)],
          ["Out of scope", tally(report.outOfScope)],
          ["Dropped", tally(report.dropped)],
          ["Counters", tally(report.counters)],
          ["Parser version", <code>{report.parserVersion}</code>],
        ]}
      />
    </Section>
  );
}

function RunReport({ report }: { report: Report }) {
  const { run, source, notes, waitingFor, prunedAt } = report;
  return (
    <>
      <Heading title={`Run ${run}`} trail={[[source, to.source(source)]]} badge={<RunState report={report} />}>
        <RunActions report={report} />
      </Heading>
      {[...waitingFor.map(({ detail }) => `Waiting for ${detail}`), ...notes].map((note) => (
        <p key={note} class="notice plain">
          {note}
        </p>
      ))}
      <Figures report={report} />
      <div class="card padded">
        <RunProgress report={report} />
        {!prunedAt && <Throughput report={report} />}
      </div>
      <Checks report={report} />
      {!prunedAt && <FailureGroups report={report} />}
      <Details report={report} />
      {!prunedAt && (
        <Form class="toolbar" verb="Trace" submit={({ url = "" }) => go(to.why(run, url))}>
          <Field name="url" label="What became of a URL?" example="https://example.com/page" required />
        </Form>
      )}
    </>
  );
}

export function Run({ run }: { run: string }) {
  return <Loaded reading={useCall("getRun", { run }, LIVE_MS)}>{(report) => <RunReport report={report} />}</Loaded>;
}
