import { z } from "zod";
import { acknowledge, getSubscription, subscribe, subscriptionSchema } from "../../../ledger/records/subscriptions.ts";
import { paramsKeyOf } from "../../../ledger/runs/start-run.ts";
import { options } from "../../../util/validate.ts";
import { idOf } from "../../context.ts";
import { call } from "../call.ts";
import { params, text } from "../fields.ts";
import { awaitChanges, feedChangeSchema, feedOptions } from "./changes.ts";

export const SUBSCRIPTION_CALLS = {
  subscribe: call(
    {
      method: "POST",
      path: "/v1/sources/:source/subscriptions",
      summary: "Get a reader's cursor in the changes of a source and params. A new one begins with the next release",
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
      summary: "Stream the changes of a subscription's params after its saved cursor, or after another",
      input: options({ subscription: text, ...feedOptions }),
      output: feedChangeSchema,
      answers: "lines",
    },
    async (coordination, { subscription, after, limit, wait }, { signal }) => {
      const { cursor: saved, ...of } = await getSubscription(
        coordination.backends.ledger,
        idOf("subscription", subscription),
      );
      const { cursor, batches } = await awaitChanges(
        coordination,
        { ...of, after: after ?? saved, limit },
        wait,
        signal,
      );
      return { headers: { "creel-cursor": cursor }, chunks: batches };
    },
  ),
  acknowledgeChanges: call(
    {
      method: "POST",
      path: "/v1/subscriptions/:subscription/acknowledge",
      summary: "Move a subscription forward to the cursor of a change that has been handled",
      audit: false,
      input: options({ subscription: text, cursor: text }),
      output: z.object({}),
    },
    async ({ backends }, { subscription, cursor }) =>
      acknowledge(backends.ledger, idOf("subscription", subscription), cursor).then(() => ({})),
  ),
};
