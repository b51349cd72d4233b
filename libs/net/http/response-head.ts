import { isUtf8 } from "node:buffer";
import { joinRobotsTags } from "../../model/robots-tags.ts";
import type { ResponseHead } from "../engine.ts";
import type { Field } from "./connection.ts";
import { cookieText } from "./cookie-bytes.ts";

const HIGH_BYTES = /[\x80-\xff]/g;

export function headOf(status: number, fields: Iterable<Field>): ResponseHead {
  const head: ResponseHead = { status, headers: {}, setCookies: [] };
  for (const [name, values = []] of fields) {
    if (typeof values === "string") addHeader(head, name, values);
    else for (const value of values) addHeader(head, name, value);
  }
  return head;
}

/** The size of the body on the wire, where the head tells it. */
export function declaredBytesOf(method: string, { status, headers }: ResponseHead): number | undefined {
  if (method === "HEAD" || status === 204 || status === 304) return 0;
  const length = headers["content-length"];
  return length === undefined ? undefined : Number(length);
}

function addHeader({ headers, setCookies }: ResponseHead, name: string, bytes: string): void {
  const value = textOf(name, bytes).trim();
  if (name === "set-cookie") setCookies.push(value);
  else if (!Object.hasOwn(headers, name)) headers[name] = value;
  else if (name === "x-robots-tag") headers[name] = joinRobotsTags(headers[name] ?? "", value);
  // Browsers follow a location that is merely said twice; joined, it would be another URL.
  else if (name !== "location" || headers[name] !== value) headers[name] += `, ${value}`;
}

function textOf(name: string, latin1: string): string {
  if (latin1.search(HIGH_BYTES) < 0) return latin1;
  const bytes = Buffer.from(latin1, "latin1");
  if (name === "set-cookie") return cookieText(bytes);
  if (isUtf8(bytes)) return bytes.toString();
  // A browser asks for the very bytes that it was sent to.
  if (name === "location")
    return latin1.replace(HIGH_BYTES, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  return latin1;
}
