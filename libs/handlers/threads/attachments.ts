import { unpackBody } from "../../backends/store/warc-record.ts";
import type { PageResponse } from "../../extract/page/page.ts";
import { askedUrl } from "../../model/identity.ts";
import type { RequestDetails } from "../../model/request.ts";
import { digest } from "../../util/digest.ts";
import { canonicalJson } from "../../util/json.ts";
import type { PageOutput } from "./page-output.ts";
import type { PageTask } from "./protocol.ts";

export function unpackAttachments({
  attachments = {},
  rendered,
}: PageTask): Pick<PageResponse, "screenshot" | "captured" | "evaluated"> {
  const { screenshot, captured, evaluated } = attachments;
  return {
    screenshot: screenshot && unpackBody(screenshot),
    captured: captured && JSON.parse(unpackBody(captured).toString()),
    evaluated: evaluated && JSON.parse(unpackBody(evaluated).toString()),
    ...rendered,
  };
}

/** As a download's record, so that it is exported like one, and kept for as long as the record is. */
export function emitScreenshot(output: PageOutput, task: PageTask, { rendering, data, knownAs }: RequestDetails): void {
  const sha256 = task.response.attachments?.screenshot;
  if (!sha256) return;
  const url = askedUrl(task, knownAs);
  const { host, pathname } = new URL(url);
  const id = `${url}#screenshot-${digest(canonicalJson(rendering)).slice(0, 8)}`;
  const name = `${(host + pathname).replace(/[^\w.-]+/g, "-").replace(/-$/, "")}.png`;
  const size = output.page.screenshot?.length;
  output.emit("file", { id, url, name, sha256, size, contentType: "image/png", data }, sha256);
}
