import querystring from "node:querystring";
import { askedUrl } from "../request/identity.ts";
import { mediaTypeOf } from "../request/media-type.ts";
import type { RequestDetails } from "../request/request.ts";
import type { PageOutput } from "./page-output.ts";
import type { PageTask } from "./protocol.ts";

function fileName(headers: Record<string, string>, url: string): string {
  const disposition = headers["content-disposition"] ?? "";
  const encoded = /filename\*=utf-8'[^']*'([^;]+)/i.exec(disposition)?.[1];
  const plain = /filename="([^"]+)"|filename=([^;]+)/i.exec(disposition)?.slice(1).find(Boolean);
  const lastSegment = new URL(url).pathname.split("/").findLast(Boolean) ?? "index";
  return encoded ? querystring.unescape(encoded) : (plain?.trim() ?? querystring.unescape(lastSegment));
}

export function emitFile(output: PageOutput, task: PageTask, { download, data, knownAs }: RequestDetails): void {
  const { response, size } = task;
  const url = askedUrl(task, knownAs);
  const { headers, sha256 } = response;
  const name = download?.name ?? fileName(headers, response.url);
  output.emit("file", { url, name, sha256, size, contentType: mediaTypeOf(headers) || null, data });
}
