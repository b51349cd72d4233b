import { useCall } from "../api/reading.ts";
import { to, useRoute } from "../route.ts";
import { Facts, Heading, Loaded } from "../widgets/layout.tsx";
import { CrawledUrl } from "../widgets/text.tsx";

export function Trace({ run }: { run: string }) {
  const { url: subject = "" } = useRoute().query;
  return (
    <>
      <Heading title="Trace" trail={[[`Run ${run}`, to.run(run)]]} />
      <Loaded reading={useCall("why", { run, subject })}>
        {({
          source,
          url = subject,
          state,
          reason,
          handler,
          redirectedTo,
          response,
          path = [],
          records = [],
          refusedCalls = [],
        }) => {
          const steps = path.map((step, depth) => (
            <li key={depth}>
              <CrawledUrl url={step} />
            </li>
          ));
          const refused = refusedCalls.map((call) => (
            <p key={call.url}>
              <CrawledUrl url={call.url} />: {call.reason}
            </p>
          ));
          const emitted = records.map((record) => (
            <p key={to.record(source, record)}>
              {record.kind} <a href={to.record(source, record, "true")}>{record.id}</a>
            </p>
          ));
          return (
            <Facts
              facts={[
                ["URL", <CrawledUrl url={url} />],
                ["Outcome", reason ? `${state}: ${reason}` : state],
                ["Handler", handler],
                ["Redirected to", redirectedTo && <CrawledUrl url={redirectedTo} />],
                ["Status", response?.status],
                ["Response", response?.sha256 && <a href={to.body(response.sha256, response)}>Stored page</a>],
                ["Calls not sent", refused.length > 0 && refused],
                ["Reached through", steps.length > 0 && <ol>{steps}</ol>],
                ["Records", emitted.length > 0 && emitted],
              ]}
            />
          );
        }}
      </Loaded>
    </>
  );
}
