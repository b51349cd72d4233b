import { fileURLToPath } from "node:url";
import { pMapIterable } from "p-map";
import type { Input } from "../../../libs/client/api-client.ts";
import { readUrlList } from "../../../libs/extract/listings/url-list.ts";
import { messageOf, UsageError } from "../../../libs/util/errors.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import { type Content, extractFile } from "../extract-file.ts";
import type { Session } from "../session.ts";
import { print, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

/** Small calls show their results early, and several at once keep many sites busy. */
const URLS_A_CALL = 10;
const CALLS_AT_ONCE = 8;

interface ExtractOptions extends JsonOption {
  format: "markdown" | "text" | "json";
  engine?: Input<"extract">["engine"];
  selector?: string;
  fresh?: boolean;
  list?: string;
}

type Job = { file: string } | { urls: string[] };

function pathOf(fileUrl: string): string {
  try {
    return fileURLToPath(fileUrl);
  } catch (error) {
    throw new UsageError(`${fileUrl} names no file (${messageOf(error)}). Give the file's path`);
  }
}

function jobsOf(targets: string[]): Job[] {
  const jobs: Job[] = [];
  for (const target of targets) {
    const last = jobs.at(-1);
    if (target.startsWith("file:///")) jobs.push({ file: pathOf(target) });
    else if (!/^\s*[a-z][a-z\d+.-]*:\/\//i.test(target)) jobs.push({ file: target });
    else if (last && "urls" in last && last.urls.length < URLS_A_CALL) last.urls.push(target);
    else jobs.push({ urls: [target] });
  }
  return jobs;
}

export async function extract(session: Session, given: string[], options: ExtractOptions): Promise<ExitStatus> {
  const { engine, selector, fresh, list } = options;
  const format = options.json ? "json" : options.format;
  const targets = [...given];
  if (list !== undefined) for await (const { url } of readUrlList(list)) targets.push(url);
  if (targets.length === 0) throw new UsageError("Give a URL or a file, or a file of URLs with --list");

  const jobs = jobsOf(targets);
  if (jobs.some((job) => "urls" in job)) await session.prepare({ name: "pages" });
  const work = async (job: Job): Promise<Content[]> =>
    "file" in job
      ? [await extractFile(session.code, job.file, selector)]
      : (await session.call("extract", { urls: job.urls, engine, selector, fresh })).items;

  let status: ExitStatus = EXIT.ok;
  for await (const contents of pMapIterable(jobs, work, { concurrency: CALLS_AT_ONCE })) {
    for (const content of contents) {
      if (format === "json") await printJson(content);
      if ("error" in content) {
        session.screen.say(`creel: ${content.url}: ${content.error}`);
        status = EXIT.couldNotRun;
      } else if (format !== "json") {
        for (const { page, reason } of content.unreadPages ?? [])
          session.screen.say(`creel: ${content.url}: page ${page} was not read: ${reason}`);
        const body = content[format].replaceAll("\r\n", "\n").trimEnd();
        await print(targets.length > 1 ? `==> ${content.url} <==\n\n${body}\n` : body);
      }
    }
  }
  return status;
}
