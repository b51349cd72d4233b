/** A form's fields, and the three ways in which they are written in a request. */
import { digest } from "../util/digest.ts";
import { formEncode } from "../util/text/encode.ts";

export const ENCTYPES = ["application/x-www-form-urlencoded", "multipart/form-data", "text/plain"] as const;

export type Enctype = (typeof ENCTYPES)[number];

/** A text file to upload. Only a multipart form sends more than its name. */
export interface FormFile {
  filename: string;
  content: string;
  /** Default: `"application/octet-stream"`. */
  type?: string | undefined;
}

export type FormEntry = [name: string, value: string | FormFile];

/** Changes each text that the entries send, but not their names. */
export function mapFormValues(entries: FormEntry[], change: (value: string) => string): FormEntry[] {
  return entries.map(([name, value]) => [
    name,
    typeof value === "string" ? change(value) : { ...value, content: change(value.content) },
  ]);
}

function textPairs(entries: FormEntry[]): [string, string][] {
  return entries.map(([name, value]) => [name, typeof value === "string" ? value : value.filename]);
}

export function urlEncoded(entries: FormEntry[], charset: string): string {
  return textPairs(entries)
    .map((pair) => pair.map((text) => formEncode(text, charset)).join("="))
    .join("&");
}

/** A body that is not URL-encoded is still text here. It is put in its charset as it is sent. */
export function formContent(entries: FormEntry[], enctype: Enctype, charset: string): { body: string; type: string } {
  if (enctype === "multipart/form-data") return multipart(entries);
  if (enctype !== "text/plain") return { body: urlEncoded(entries, charset), type: enctype };
  const lines = textPairs(entries).map(([name, value]) => `${name}=${value}\r\n`);
  return { body: lines.join(""), type: enctype };
}

function multipart(entries: FormEntry[]): { body: string; type: string } {
  const quoted = (text: string) => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = entries.map(([name, value]) => {
    const field = `Content-Disposition: form-data; name=${quoted(name)}`;
    if (typeof value === "string") return `${field}\r\n\r\n${value}`;
    const { filename, type = "application/octet-stream", content } = value;
    return `${field}; filename=${quoted(filename)}\r\nContent-Type: ${type}\r\n\r\n${content}`;
  });
  // A random boundary would make each sending another request, and no part can hold its own digest.
  const boundary = `----CreelFormBoundary${digest(JSON.stringify(parts))}`;
  return {
    body: `${parts.map((part) => `--${boundary}\r\n${part}\r\n`).join("")}--${boundary}--\r\n`,
    type: `multipart/form-data; boundary=${boundary}`,
  };
}
