import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import { pathToFileURL } from "node:url";
import type { z } from "zod";
import { packSegment } from "../../libs/backends/store/segment-writer.ts";
import { type contentSchema, extractor, type failedSchema } from "../../libs/control/extract.ts";
import type { PageResponse } from "../../libs/extract/page/page.ts";
import type { PageTask } from "../../libs/handlers/threads/protocol.ts";
import type { PageResult } from "../../libs/model/results.ts";
import type { SourceCode } from "../../libs/runtime/source-code.ts";
import { sha256 } from "../../libs/util/digest.ts";
import { messageOf } from "../../libs/util/errors.ts";

export type Content = z.output<typeof contentSchema> | z.output<typeof failedSchema>;

/** Documents, images, and HTML under any other name, are known by their bytes. */
const TYPE_BY_EXTENSION: Record<string, string> = {
  ".html": "text/html",
  ".htm": "text/html",
  ".xhtml": "application/xhtml+xml",
  ".txt": "text/plain",
  ".csv": "text/csv",
  ".json": "application/json",
  ".xml": "application/xml",
};

export async function readAsResponse(path: string, maxBytes: number): Promise<PageResponse> {
  const found = await stat(path).catch(() => null);
  if (!found) throw new Error("there is no such file, and a URL begins with http:// or https://");
  if (found.isDirectory()) throw new Error("it is a folder");
  if (found.size > maxBytes) throw new Error(`it is larger than ${maxBytes / 2 ** 20} MiB`);
  return {
    url: pathToFileURL(path).href,
    status: 200,
    headers: { "content-type": TYPE_BY_EXTENSION[extname(path).toLowerCase()] ?? "application/octet-stream" },
    fetchedAt: found.mtime,
    bytes: await readFile(path),
  };
}

/** The file as the stored response that a handler is given. */
async function taskOf(path: string, maxBytes: number): Promise<PageTask> {
  const { bytes: body, fetchedAt, ...response } = await readAsResponse(path, maxBytes);
  const head = { ...response, engine: "file", sha256: sha256(body) };
  const { bytes, bodies } = await packSegment([{ ...head, fetchedAt, body, size: body.length }]);
  const [{ offset, length } = { offset: 0, length: 0 }] = bodies.values();
  return {
    url: head.url,
    kind: "page",
    isStart: true,
    priority: 0,
    size: body.length,
    details: JSON.stringify({ handler: "parse", data: { url: path } }),
    response: { ...head, fetchedAt: fetchedAt.toISOString() },
    member: bytes.subarray(offset, offset + length),
  };
}

/** Reads a local file as `extract` reads a response, in a handler thread, with no data directory. */
export async function extractFile(
  { catalog, threadPool }: SourceCode,
  path: string,
  selector?: string,
): Promise<Content> {
  const { bundle, settings } = await extractor(catalog, false);
  try {
    const task = await taskOf(path, settings.limits.maxBytes);
    const results: PageResult[] = [];
    await threadPool.use(async (thread) => {
      await thread.select(bundle);
      await thread.prepareToParse();
      await thread.call("parse", [{ urls: "", ...(selector !== undefined && { selector }) }, [task]], {
        seconds: settings.limits.handlerSeconds,
        onPage: (page) => results.push(page),
      });
    });
    const [result] = results;
    const record = result?.records[0];
    if (!record) throw new Error(result?.ending?.reason ?? result?.rejections[0]?.reason);
    return JSON.parse(record.data);
  } catch (error) {
    return { url: path, error: messageOf(error) };
  }
}
