/** Errors as they cross the API, as RFC 9457 problems, and come out the same on the other side. */
import { STATUS_CODES } from "node:http";
import { DamagedError } from "../../backends/store/store.ts";
import { ConflictError, CreelError, NotFoundError, ServiceError, UsageError } from "../../util/errors.ts";

const STATUSES = [
  [UsageError, 400],
  [NotFoundError, 404],
  [ConflictError, 409],
  [DamagedError, 410],
  [ServiceError, 503],
  [CreelError, 422],
] as const;

export function problem(status: number, detail: string, headers: Record<string, string> = {}): Response {
  const body = JSON.stringify({ type: "about:blank", title: STATUS_CODES[status], status, detail });
  return new Response(body, { status, headers: { "content-type": "application/problem+json", ...headers } });
}

/** Undefined for a bug, whose message is for the log alone. */
export function statusOf(error: unknown): number | undefined {
  return STATUSES.find(([kind]) => error instanceof kind)?.[1];
}

export function errorOf(status: number, detail: string): Error {
  // A proxy in front of the coordinator answers these while it restarts.
  if (status === 502 || status === 504) return new ServiceError(detail);
  const kind = STATUSES.find(([, known]) => known === status)?.[0] ?? CreelError;
  return new kind(detail);
}
