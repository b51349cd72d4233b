import type { Output } from "#built/libs/client/api-client.js";
import { api } from "../api/client.ts";
import { PAGE_SIZE, useCall } from "../api/reading.ts";
import { count } from "../format.ts";
import { to, useRoute } from "../route.ts";
import { Action } from "../widgets/action.tsx";
import { Tabs } from "../widgets/layout.tsx";
import { SourceScreen } from "../widgets/source-screen.tsx";
import { type Column, PagedTable } from "../widgets/table.tsx";
import { Badge, RunLink, Time, type Tone } from "../widgets/text.tsx";

const EVERY_MS = 2000;

type Delivery = Output<"listDeliveries">["items"][number];

const TONES: Record<Delivery["state"], Tone> = {
  pending: "warn",
  failed: "bad",
  delivered: "good",
  skipped: "plain",
  superseded: "plain",
};

function columnsOf(source: string): Column<Delivery>[] {
  return [
    ["Queued", ({ queuedAt }) => <Time at={queuedAt} />],
    ["Run", ({ run }) => <RunLink run={run} />],
    ["Type", ({ type }) => type],
    ["State", ({ state }) => <Badge tone={TONES[state]}>{state}</Badge>],
    [
      "To",
      (delivery) => (
        <>
          <code>{delivery.to}</code>
          {delivery.error && <p class="bad">{delivery.error}</p>}
        </>
      ),
      "wide",
    ],
    ["Attempts", ({ attempts }) => count(attempts), "number"],
    ["Next try", ({ nextAttemptAt }) => <Time at={nextAttemptAt} />, "number"],
    [
      "Actions",
      ({ delivery, canRetry }) =>
        canRetry && (
          <Action label="Retry" call="retryDeliveries" act={() => api("retryDeliveries", { source, delivery })} />
        ),
      "buttons",
    ],
  ];
}

function DeliveryList({ source }: { source: string }) {
  const { cursor, state } = useRoute().query;
  // The API refuses a state that is none, and says so.
  const only = state as Delivery["state"] | undefined;
  const reading = useCall("listDeliveries", { source, state: only, cursor, limit: PAGE_SIZE }, EVERY_MS);
  return (
    <>
      <div class="heading">
        <Tabs
          label="Which deliveries"
          tabs={[undefined, ...Object.keys(TONES)].map((each) => [
            each ?? "all",
            to.deliveries(source, each),
            each === only,
          ])}
        />
        <div class="actions">
          {reading.value?.items.some(({ canRetry }) => canRetry) && (
            <Action label="Retry all" call="retryDeliveries" act={() => api("retryDeliveries", { source })} />
          )}
        </div>
      </div>
      <PagedTable
        reading={reading}
        columns={columnsOf(source)}
        keyOf={({ delivery }) => delivery}
        empty={
          only
            ? "No delivery is in this state."
            : 'There have been no deliveries. A source names them in "webhook" and "onRelease".'
        }
      />
    </>
  );
}

export function Deliveries({ source }: { source: string }) {
  return (
    <SourceScreen source={source} tab="deliveries">
      {() => <DeliveryList source={source} />}
    </SourceScreen>
  );
}
