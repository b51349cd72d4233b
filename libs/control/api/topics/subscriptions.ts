import { z } from "zod";
import {
  acknowledge,
  positionSchema,
  streamChangesAfter,
  subscribe,
  subscriptionSchema,
} from "../../../ledger/records/subscriptions.ts";
import { requireUnprunedPosition } from "../../../ledger/retention/drop-history.ts";
import { paramsKeyOf } from "../../../ledger/runs/start-run.ts";
import { options } from "../../../util/validate.ts";
import { idOf } from "../../context.ts";
import { call } from "../call.ts";
import { params, text } from "../fields.ts";
import { changeSchema } from "./records.ts";

const atPosition = options({
  subscription: text,
  release: z.coerce.number().pipe(positionSchema.shape.release),
  delivered: z.coerce.number().pipe(positionSchema.shape.delivered),
});

/** A prune may come between the first check and the stream's snapshot, so it is made again once that has been taken. */
async function* unlessPruned<Batch>(batches: AsyncIterable<Batch>, check: () => Promise<void>): AsyncGenerator<Batch> {
  let checked: Promise<void> | undefined;
  for await (const batch of batches) {
    checked ??= check();
    await checked;
    yield batch;
  }
  await (checked ?? check());
}

export const SUBSCRIPTION_CALLS = {
  subscribe: call(
    {
      method: "POST",
      path: "/v1/sources/:source/subscriptions",
      summary: "Get a reader's position in the changes of a source and params. A new one begins with the next release",
      audit: false,
      input: options({ source: text, params: params.default({}), name: text.max(200).default("") }),
      output: subscriptionSchema,
    },
    async ({ backends, catalog, sourceNamed }, { source, params, name }) => {
      const entry = await sourceNamed(source);
      const paramsKey = paramsKeyOf(await catalog.checkParams(entry, params), entry.settings.tunable);
      return subscribe(backends.ledger, source, paramsKey, name);
    },
  ),
  exportSubscribedChanges: call(
    {
      method: "GET",
      path: "/v1/subscriptions/:subscription/changes",
      summary: "Stream a subscription's changes past a position, in order, each with its own position",
      input: atPosition,
      output: changeSchema.extend({ position: positionSchema }),
      answers: "lines",
    },
    async ({ backends: { ledger } }, { subscription, ...position }) => {
      const id = idOf("subscription", subscription);
      const changes = await streamChangesAfter(ledger, id, position);
      await requireUnprunedPosition(ledger, id, position);
      return { chunks: unlessPruned(changes, () => requireUnprunedPosition(ledger, id, position)) };
    },
  ),
  acknowledgeChanges: call(
    {
      method: "POST",
      path: "/v1/subscriptions/:subscription/acknowledge",
      summary: "Move a subscription forward to the position of a change that has been handled",
      audit: false,
      input: atPosition,
      output: z.object({}),
    },
    async ({ backends }, { subscription, ...position }) =>
      acknowledge(backends.ledger, idOf("subscription", subscription), position).then(() => ({})),
  ),
};
