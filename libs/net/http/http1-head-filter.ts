import { MAX_HEAD_BYTES } from "./connection.ts";
import { GrowingBuffer } from "./growing-buffer.ts";

const LF = 0x0a;
const CR = 0x0d;
const NOTHING = Buffer.alloc(0);

const INTERIM_STATUS = /^\S+ 1\d\d\b/;
const STRICT_HEAD = /^.*\r\n(?:[\w!#$%&'*+.^`|~-]+:[\t -~\x80-\xff]*\r\n)*\r\n$/;
const FRAMING_HEADER = /\n(?:content-length|transfer-encoding):/gi;
const HEADER_LINE = /^([\w!#$%&'*+.^`|~-]+)[\t ]*:(.*)$/s;
const CONTROL_CHARACTERS = /[^\t -~\x80-\xff]/g;

/**
 * Stands between a socket and undici for the length of one response head. undici has no lenient mode, and refuses
 * much that browsers read: a "100 Continue" that nobody asked for, bare line feeds, folded or junk lines, and a
 * length that is given twice.
 */
export class HeadFilter {
  #held: GrowingBuffer | undefined;
  #passed = false;

  /** Returns the bytes to parse in place of `chunk`, which are none while the head is incomplete. */
  filter(chunk: Buffer): Buffer {
    if (this.#passed) return chunk;
    let searchFrom = Math.max(0, (this.#held?.length ?? 0) - 2);
    this.#held?.append(chunk);
    let bytes = this.#held?.bytes ?? chunk;

    while ("HTTP/".startsWith(bytes.toString("latin1", 0, 5))) {
      const end = endOfHead(bytes, searchFrom);
      if (end === undefined) {
        if (bytes.length > MAX_HEAD_BYTES) break;
        if (!this.#held) {
          this.#held = new GrowingBuffer();
          this.#held.append(bytes);
        }
        return NOTHING;
      }
      const head = bytes.toString("latin1", 0, end);
      if (!INTERIM_STATUS.test(head)) {
        if (!isStrict(head)) bytes = Buffer.concat([Buffer.from(mend(head), "latin1"), bytes.subarray(end)]);
        break;
      }
      bytes = bytes.subarray(end);
      searchFrom = 0;
      this.#held = undefined;
    }
    // What is too large or is not HTTP goes on as well, for undici to refuse.
    this.#passed = true;
    return bytes;
  }
}

function endOfHead(bytes: Buffer, from: number): number | undefined {
  for (let at = bytes.indexOf(LF, from); at >= 0; at = bytes.indexOf(LF, at + 1)) {
    if (bytes[at + 1] === LF) return at + 2;
    if (bytes[at + 1] === CR && bytes[at + 2] === LF) return at + 3;
  }
  return undefined;
}

function isStrict(head: string): boolean {
  return STRICT_HEAD.test(head) && (head.match(FRAMING_HEADER)?.length ?? 0) <= 1;
}

function mend(head: string): string {
  const [statusLine, ...lines] = head.replace(/\r?\n[\t ]+/g, " ").split(/\r?\n/);
  const headers: string[] = [];
  // Lengths that differ are all kept: nobody can tell where such a body ends, and browsers refuse it too.
  const lengths = new Set<string>();
  const transferCodings = new Set<string>();
  for (const line of lines) {
    const [, name, value = ""] = HEADER_LINE.exec(line.replace(CONTROL_CHARACTERS, " ")) ?? [];
    if (name === undefined) continue;
    if (name.toLowerCase() === "content-length") lengths.add(`content-length: ${value.trim()}`);
    else if (name.toLowerCase() === "transfer-encoding") transferCodings.add(`transfer-encoding: ${value.trim()}`);
    else headers.push(`${name}:${value}`);
  }
  return [statusLine, ...headers, ...(transferCodings.size > 0 ? transferCodings : lengths), "", ""].join("\r\n");
}
