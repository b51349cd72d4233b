/** What is kept of a request, for its WARC record. */
export interface ArchivedRequest {
  method: string;
  headers: Record<string, string>;
}

/** A list of what is kept, and not of what is left out: a site may take its key under any name. */
const KEPT_HEADERS = ["user-agent", "accept", "accept-language", "content-type", "range"];

export function archivedRequest(
  { method, headers }: ArchivedRequest,
  conceal: (text: string) => string,
): ArchivedRequest {
  const kept: Record<string, string> = {};
  for (const name of KEPT_HEADERS) {
    const value = headers[name];
    if (value !== undefined && conceal(value) === value) kept[name] = value;
  }
  return { method, headers: kept };
}
