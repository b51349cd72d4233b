import type { Input, Output } from "#built/libs/client/api-client.js";
import type { PublicName } from "#built/libs/control/api/calls.js";
import { type Access, access, isAway, savedToken } from "./session.ts";

/** Filled in by the build. */
declare const API_ROUTES: Record<PublicName, { method: string; path: string }>;

const TIMEOUT_MS = 60_000;
const ACCESS_BY_STATUS: Record<number, Access> = { 204: "full", 401: "none", 403: "read" };

export class Away extends Error {
  constructor() {
    super("The coordinator is not answering");
  }
}

/** Paths are relative, so that the console also works under a proxy's prefix. */
async function send(path: string, method: string, body?: object, token = savedToken()): Promise<Response> {
  const response = await fetch(`.${path}`, {
    method,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { "content-type": "application/json" }),
    },
    body: body && JSON.stringify(body),
    cache: "no-store",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => null);
  // A proxy gives these in the coordinator's stead.
  const isAnswered = response !== null && response.status !== 502 && response.status !== 504;
  isAway.set(!isAnswered);
  if (!isAnswered) throw new Away();
  return response;
}

async function refusal(response: Response): Promise<Error> {
  const isProblem = response.headers.get("content-type")?.startsWith("application/problem+json");
  return new Error(isProblem ? (await response.json()).detail : `The coordinator answered HTTP ${response.status}`);
}

/** Rejects with the coordinator's own words unless it answers with success. */
export async function open<Name extends PublicName>(name: Name, input: Input<Name>): Promise<Response> {
  const { method, path } = API_ROUTES[name];
  const fields = new Map<string, unknown>(Object.entries(input).filter(([, value]) => value !== undefined));
  const filled = path.replace(/:(\w+)/g, (_, field: string) => {
    const value = encodeURIComponent(String(fields.get(field)));
    fields.delete(field);
    return value;
  });
  const query = new URLSearchParams(Array.from(fields, ([field, value]) => [field, String(value)]));
  const response = await (method === "POST"
    ? send(filled, method, Object.fromEntries(fields))
    : send(`${filled}?${query}`, method));
  if (response.status === 401) access.set("none");
  if (!response.ok) throw await refusal(response);
  return response;
}

export async function api<Name extends PublicName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  return (await open(name, input)).json();
}

export async function accessOf(token: string | null): Promise<Access> {
  const response = await send("/console/access", "POST", undefined, token);
  const granted = ACCESS_BY_STATUS[response.status];
  if (!granted) throw await refusal(response);
  return granted;
}

/** Why the coordinator cannot do its work, or null where it can. */
export async function readinessFault(): Promise<string | null> {
  const response = await send("/readyz", "GET");
  return response.ok ? null : (await response.text()).trim();
}
