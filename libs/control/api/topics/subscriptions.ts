import { z } from "zod";
import {
  acknowledge,
  positionSchema,
  streamChangesAfter,
  subscribe,
  subscriptionSchema,
} from "../../../ledger/records/subscriptions.ts";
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

export const SUBSCRIPTION_CALLS = {
  subscribe: call(
    {
      method: "POST",
      path: "/v1/sources/:source/subscriptions",
      summary: "Get a reader's position in the changes of a source and params. A new one begins with the next release",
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
    async ({ backends }, { subscription, ...position }) => ({
      chunks: await streamChangesAfter(backends.ledger, idOf("subscription", subscription), position),
    }),
  ),
  acknowledgeChanges: call(
    {
      method: "POST",
      path: "/v1/subscriptions/:subscription/acknowledge",
      summary: "Move a subscription forward to the position of a change that has been handled",
      input: atPosition,
      output: z.object({}),
    },
    async ({ backends }, { subscription, ...position }) =>
      acknowledge(backends.ledger, idOf("subscription", subscription), position).then(() => ({})),
  ),
};
