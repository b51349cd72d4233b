import { setTimeout as sleep } from "node:timers/promises";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import type { Report } from "../../libs/ledger/reports/report.ts";
import { UsageError } from "../../libs/util/errors.ts";
import { listAllSources } from "../cli/list-sources.ts";
import type { Session } from "../cli/session.ts";
import { abridge, answer, pageAnswer, paging } from "./answers.ts";
import { source, sourceOf } from "./sources.ts";

const POLL_MS = 200;
const FAILURES_SHOWN = 5;

/** Clients commonly give a call a minute. */
const waitSeconds = z.number().min(0).max(50).default(0).describe("Wait this long for the run to end");

export function addCrawlingTools(server: McpServer, session: Session): void {
  /** An embedded run stops with the process that owned the directory. Those that this server started, it takes up. */
  const started = new Set<string>();

  async function look(run: string): Promise<Report> {
    const report = await session.call("getRun", { run });
    if (report.replacedBy && started.has(run)) started.add(report.replacedBy);
    if (!report.interrupted || session.isFleet || !started.has(run)) return report;
    await session.prepare({ name: report.source });
    return session.call("attend", { run, attended: true });
  }

  async function watch(run: string, seconds: number, signal: AbortSignal) {
    const deadline = performance.now() + seconds * 1000;
    let report = await look(run);
    while ((!report.endedAt || report.replacedBy) && performance.now() < deadline) {
      await sleep(POLL_MS, undefined, { signal });
      report = await look(report.replacedBy ?? report.run);
    }
    const { items } = report.prunedAt
      ? { items: [] }
      : await session.call("listFailures", { run: report.run, limit: FAILURES_SHOWN });
    const failures = items.map(({ url, stage, reason }) => abridge({ url, stage, reason }));
    return answer({ ...abridge(report), failures });
  }

  server.registerTool(
    "list_sources",
    {
      description: "List the sources that can be run or read, with their params.",
      inputSchema: { cursor: paging.cursor },
      annotations: { readOnlyHint: true },
    },
    async ({ cursor = "" }) => {
      const all = await listAllSources(session);
      const rest = all.slice(all.findIndex(({ name }) => name === cursor) + 1);
      const getPage = async (limit: number) => ({
        items: rest.slice(0, limit),
        next: (rest.length > limit && rest[limit - 1]?.name) || null,
      });
      return pageAnswer({ limit: 100 }, getPage, (facts) => facts);
    },
  );

  server.registerTool(
    "start_run",
    {
      description:
        "Start crawling a source, or get its open run. A URL crawls the pages under its folder into Markdown records, " +
        "one a second: limit that with the param maxPages.",
      inputSchema: { source, params: z.record(z.string(), z.coerce.string()).default({}), waitSeconds },
    },
    async ({ source, params, waitSeconds }, { signal }) => {
      const named = sourceOf(source);
      if (Number(params.rate) > 1 || Number(params.concurrency) > 1)
        throw new UsageError("An agent may not set rate or concurrency above 1");
      await session.prepare(named);
      const input = { source: named.name, params: { ...params, ...named.params }, untrusted: true };
      const { run } = await session.call("startRun", input);
      started.add(run);
      return watch(run, waitSeconds, signal);
    },
  );

  server.registerTool(
    "get_run",
    {
      description: "Get a run's report and its first failures. Its records can be read once its state is complete.",
      inputSchema: { run: z.coerce.string().describe("The `run` of a report"), waitSeconds },
      annotations: { readOnlyHint: true },
    },
    ({ run, waitSeconds }, { signal }) => watch(run, waitSeconds, signal),
  );
}
