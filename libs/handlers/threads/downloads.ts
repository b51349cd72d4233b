import { askedUrl } from "../../model/identity.ts";
import { mediaTypeOf } from "../../model/media-type.ts";
import type { RequestDetails } from "../../model/request.ts";
import { fileName } from "./file-name.ts";
import type { PageOutput } from "./page-output.ts";
import type { PageTask } from "./protocol.ts";

export function emitFile(output: PageOutput, task: PageTask, { download, data, knownAs }: RequestDetails): void {
  const { response, size } = task;
  const url = askedUrl(task, knownAs);
  const { headers, sha256 } = response;
  const name = download?.name ?? fileName(headers, response.url);
  output.emit("file", { url, name, sha256, size, contentType: mediaTypeOf(headers) || null, data });
}
