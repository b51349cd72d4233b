import { isAccepted, mediaTypeOf } from "../../model/media-type.ts";
import type { Secrets } from "../../model/secrets.ts";
import type { SpooledBody } from "../../net/engine.ts";
import { spool } from "../../net/spool.ts";
import { decodeText } from "../../util/text/decode.ts";

const SNIFFED_BYTES = 8000;

function hasNul(start: Buffer): boolean {
  return start.subarray(0, SNIFFED_BYTES).includes(0);
}

/** Whether bytes can be replaced without breaking the file. Scripts and much JSON come with other types than text. */
function isText(headers: Record<string, string>, start: Buffer): boolean {
  return (
    !hasNul(start) &&
    !/^(image\/(?!svg)|audio\/|video\/)/.test(mediaTypeOf(headers)) &&
    !start.subarray(0, 4).equals(Buffer.from("%PDF"))
  );
}

/** Gives the very same body where it echoes no secret. One whose encoding hid a secret becomes UTF-8. */
export function concealBody(
  secrets: Secrets,
  headers: Record<string, string>,
  original: Buffer,
): { body: Buffer; contentType?: string } {
  const type = mediaTypeOf(headers);
  if (!(type && isAccepted(type)) && !isText(headers, original)) return { body: original };
  const body = secrets.concealBytes(original);
  // ASCII has the same bytes in every encoding of the web but UTF-16.
  if (secrets.areAscii && !hasNul(body)) return { body };
  const { text, encoding } = decodeText(body, headers["content-type"]);
  const concealed = encoding === "UTF-8" ? text : secrets.conceal(text);
  return concealed === text
    ? { body }
    : { body: Buffer.from(concealed), contentType: `${type || "text/html"}; charset=utf-8` };
}

/** Takes over `file`, and gives it back unless it is text. */
export async function concealFile(
  secrets: Secrets,
  headers: Record<string, string>,
  file: SpooledBody,
): Promise<SpooledBody> {
  const [start] = await file.open().take(1).toArray();
  if (!start || !isText(headers, start)) return file;
  return spool(secrets.concealStream(file.open())).finally(() => file.discard());
}
