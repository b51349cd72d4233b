import querystring from "node:querystring";
import { askedUrl } from "../../model/identity.ts";
import { mediaTypeOf } from "../../model/media-type.ts";
import type { RequestDetails } from "../../model/request.ts";
import { lazyPackage } from "../../util/lazy-package.ts";
import type { PageOutput } from "./page-output.ts";
import type { PageTask } from "./protocol.ts";

const contentDisposition = lazyPackage<typeof import("content-disposition")>("content-disposition");

/** The name that the server gives, else the last segment of the URL. */
export function fileName(headers: Record<string, string>, url: string): string {
  // Some servers leave out the type, or the semicolon after it.
  const parameters = (headers["content-disposition"] ?? "").replace(/^(?:attachment|inline)?[,:]?/i, ";");
  const lastSegment = new URL(url).pathname.split("/").findLast(Boolean) ?? "index";
  return contentDisposition().parse(parameters).parameters.filename || querystring.unescape(lastSegment);
}

export function emitFile(output: PageOutput, task: PageTask, { download, data, knownAs }: RequestDetails): void {
  const { response, size } = task;
  const url = askedUrl(task, knownAs);
  const { headers, sha256 } = response;
  const name = download?.name ?? fileName(headers, response.url);
  output.emit("file", { url, name, sha256, size, contentType: mediaTypeOf(headers) || null, data });
}
