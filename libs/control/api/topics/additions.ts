import { z } from "zod";
import { reportOf, reportSchema } from "../../../ledger/reports/report.ts";
import { addToRun } from "../../../ledger/runs/add-to-run.ts";
import { getRun } from "../../../ledger/runs/runs.ts";
import { hasOnlyAdded } from "../../../model/additions.ts";
import { isHttp } from "../../../model/scope.ts";
import { isPlainObject, toJson } from "../../../util/json.ts";
import { options } from "../../../util/validate.ts";
import { codeOfRun, isGuarded } from "../../context.ts";
import { call } from "../call.ts";
import { data, params, text } from "../fields.ts";
import { startWork } from "../start-work.ts";

export const MOST_URLS_A_CALL = 10_000;

export function isWebUrl(written: string): boolean {
  const url = URL.parse(written);
  return url !== null && isHttp(url);
}

const webUrl = text.refine(isWebUrl, "expected a URL that begins with http:// or https://");

export const ADDITION_CALLS = {
  addRequests: call(
    {
      method: "POST",
      path: "/v1/sources/:source/requests",
      summary: "Add requests to the open run with these params, or start a partial run of just those",
      input: options({
        source: text,
        params: params.default({}),
        urls: z
          .array(z.union([webUrl, options({ url: webUrl, data })]))
          .min(1)
          .max(MOST_URLS_A_CALL),
        handler: text.default("parse"),
        data: z.unknown().optional().describe("For every request. An object's fields go on top of a URL's own data"),
      }),
      output: reportSchema.extend({ onlyAdded: z.boolean().describe("It is a partial run, of added requests alone") }),
      startsWork: true,
    },
    async (coordination, { source, params, urls, handler, data: shared }, exchange) => {
      const { catalog, sourceNamed, backends } = coordination;
      const entry = await sourceNamed(source);
      const code = codeOfRun(entry, await catalog.checkParams(entry, params), isGuarded(coordination, { params }));
      const targets = urls.map((target) => {
        const { url, data: own } = typeof target === "string" ? { url: target, data: undefined } : target;
        const all = own && (shared === undefined || isPlainObject(shared)) ? { ...own, ...shared } : shared;
        return { url, data: all === undefined ? undefined : toJson(all, "data") };
      });
      const id = await startWork(coordination, exchange, (starter) =>
        addToRun(starter, code, { handler, urls: targets }),
      );
      const run = await getRun(backends.ledger, id);
      return { ...reportOf(run), onlyAdded: hasOnlyAdded(run) };
    },
  ),
};
