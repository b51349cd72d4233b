import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { IdempotencyKey } from "../../ledger/db/idempotency.ts";
import { digest } from "../../util/digest.ts";
import { messageOf, UsageError } from "../../util/errors.ts";
import { canonicalJson, isPlainObject } from "../../util/json.ts";
import type { Log } from "../../util/telemetry/log.ts";
import { validate } from "../../util/validate.ts";
import { requireAccess, type Tokens } from "./access.ts";
import type { Call, Exchange, Streamed } from "./call.ts";
import { CALLS, type CallName, type Handlers } from "./calls.ts";
import { openApiDocument } from "./openapi.ts";
import { problem, statusOf } from "./problems.ts";
import { streamed } from "./streams.ts";

const MAX_BODY_BYTES = 1024 * 1024;
const MAX_KEY_LENGTH = 255;
const OPENAPI_PATH = "/v1/openapi.json";

type AnyHandler = (input: unknown, exchange: Exchange) => Promise<unknown>;

async function inputOf({ req }: Context, { method }: Call): Promise<object> {
  if (method === "GET" || method === "DELETE") return { ...req.query(), ...req.param() };
  const text = await req.text();
  let body: unknown;
  try {
    body = JSON.parse(text || "{}");
  } catch (error) {
    throw new UsageError(`The request's body is not JSON: ${messageOf(error)}`);
  }
  if (!isPlainObject(body)) throw new UsageError("The request's body must be a JSON object");
  return { ...body, ...req.param() };
}

function idempotencyKeyOf({ req }: Context, name: string, input: unknown): IdempotencyKey | undefined {
  const key = req.header("idempotency-key");
  if (key === undefined) return undefined;
  if (!key || key.length > MAX_KEY_LENGTH)
    throw new UsageError(`An Idempotency-Key has from 1 to ${MAX_KEY_LENGTH} characters`);
  return { key: digest(key), request: digest(name, canonicalJson(JSON.parse(JSON.stringify(input)))) };
}

async function answer(context: Context, name: CallName, handler: AnyHandler, log: Log): Promise<Response> {
  const call: Call = CALLS[name];
  const input = validate(call.input, await inputOf(context, call), "Invalid request");
  let status = 200;
  const result = await handler(input, {
    key: call.startsWork ? idempotencyKeyOf(context, name, input) : undefined,
    signal: context.req.raw.signal,
    markCreated: () => {
      status = 201;
    },
  });
  return call.answers ? streamed(result as Streamed<never>, call.answers, log) : Response.json(result, { status });
}

export function apiRoutes(handlers: Partial<Handlers<CallName>>, tokens: Tokens, log: Log): Hono {
  const app = new Hono();
  const guards = [
    requireAccess(tokens),
    bodyLimit({ maxSize: MAX_BODY_BYTES, onError: () => problem(413, "A request's body may hold at most 1 MiB") }),
  ];
  app.get(OPENAPI_PATH, () => Response.json(openApiDocument()));
  app.use("/v1/*", ...guards).use("/local/*", ...guards);
  const methodsByPath = new Map([[OPENAPI_PATH, ["GET"]]]);
  for (const [name, handler] of Object.entries(handlers) as [CallName, AnyHandler][]) {
    const { method, path } = CALLS[name];
    app.on(method, path, (context) => answer(context, name, handler, log));
    methodsByPath.set(path, [...(methodsByPath.get(path) ?? []), method]);
  }
  for (const [path, methods] of methodsByPath) {
    const allow = methods.join(", ");
    app.all(path, ({ req }) => problem(405, `${req.path} takes ${allow}, not ${req.method}`, { allow }));
  }
  app.onError((error) => {
    const status = statusOf(error);
    if (!status) log.trouble(error);
    return problem(
      status ?? 500,
      status ? error.message : "The coordinator met a fault of its own. Its log has the cause",
    );
  });
  return app;
}
