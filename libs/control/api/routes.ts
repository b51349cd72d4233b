import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { IdempotencyKey } from "../../ledger/db/idempotency.ts";
import type { Caller } from "../../model/access.ts";
import type { Backends } from "../../pipeline/backends.ts";
import { digest } from "../../util/digest.ts";
import { messageOf, UsageError } from "../../util/errors.ts";
import { canonicalJson, isPlainObject } from "../../util/json.ts";
import { inPlainWords } from "../../util/plain-words.ts";
import { validate } from "../../util/validate.ts";
import type { Authenticate } from "./access.ts";
import { type Attempt, audited, auditRefusal } from "./auditing.ts";
import { authorise, type Given } from "./authorise.ts";
import { type Call, type Connection, type Exchange, type Streamed, takesJson } from "./call.ts";
import { CALLS, type CallName, type Handlers } from "./calls.ts";
import { openApiDocument } from "./openapi.ts";
import { problem, problemOf } from "./problems.ts";
import { streamed } from "./streams.ts";

const MAX_BODY_BYTES = 1024 * 1024;
const MAX_KEY_LENGTH = 255;
const RECHECK_TOKEN_MS = 1000;
const OPENAPI_PATH = "/v1/openapi.json";

type Api = Pick<Backends, "ledger" | "log"> & { authenticate: Authenticate };
type Known = { Bindings: Connection; Variables: { caller: Caller } };
type AnyHandler = (input: unknown, exchange: Exchange) => Promise<unknown>;

async function inputOf({ req }: Context, call: Call): Promise<Given> {
  if (!takesJson(call)) return { ...req.query(), ...req.param() };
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

function idempotencyKeyOf({ req }: Context, { name, caller }: Attempt, input: unknown): IdempotencyKey | undefined {
  const key = req.header("idempotency-key");
  if (key === undefined) return undefined;
  if (!key || key.length > MAX_KEY_LENGTH)
    throw new UsageError(`An Idempotency-Key has from 1 to ${MAX_KEY_LENGTH} characters`);
  // Two teams may well both call a key "nightly".
  const own = caller.sources ? digest(caller.sources.join(), key) : digest(key);
  return { key: own, request: digest(name, canonicalJson(JSON.parse(JSON.stringify(input)))) };
}

/** A stream may last for hours, and must not outlast its token. */
async function* whileAllowed<Chunk>(
  chunks: AsyncIterable<Chunk> | Chunk[],
  check: () => Promise<unknown>,
): AsyncGenerator<Chunk> {
  let checkedAt = performance.now();
  for await (const chunk of chunks) {
    if (performance.now() - checkedAt > RECHECK_TOKEN_MS) {
      await check();
      checkedAt = performance.now();
    }
    yield chunk;
  }
}

async function answer(context: Context<Known>, name: CallName, handler: AnyHandler, api: Api): Promise<Response> {
  const call: Call = CALLS[name];
  const { raw: request } = context.req;
  const caller = context.get("caller");
  const given = await inputOf(context, call);
  const attempt = { name, call, caller, given };
  await authorise(api.ledger, caller, call, given).catch((error) => auditRefusal(api, attempt, error));
  const input = validate(call.input, given, "Invalid request", inPlainWords(given));
  if (call.takes) context.env.allowUpload();
  const key = call.startsWork ? idempotencyKeyOf(context, attempt, input) : undefined;
  const { answer, isNew } = await audited(api, attempt, input, async () => {
    let isNew = false;
    const markCreated = (): void => {
      isNew = true;
    };
    const body = whileAllowed((call.takes && request.body) || [], () => api.authenticate(request));
    const answer = await handler(input, { caller, key, signal: request.signal, body, markCreated });
    return { answer, isNew };
  });
  if (!call.answers) return Response.json(answer, { status: isNew ? 201 : 200 });
  const { chunks, ...head } = answer as Streamed<never>;
  return streamed({ ...head, chunks: whileAllowed(chunks, () => api.authenticate(request)) }, call.answers, api.log);
}

export function apiRoutes(
  handlers: Partial<Handlers<CallName>>,
  authenticate: Authenticate,
  { ledger, log }: Pick<Backends, "ledger" | "log">,
): Hono {
  const app = new Hono<Known>();
  const identify: MiddlewareHandler<Known> = async (context, next) => {
    context.set("caller", await authenticate(context.req.raw));
    await next();
  };
  const limit = bodyLimit({
    maxSize: MAX_BODY_BYTES,
    onError: () => problem(413, "A request's body may hold at most 1 MiB"),
  });
  app.get(OPENAPI_PATH, () => Response.json(openApiDocument()));
  app.use("/v1/*", identify).use("/local/*", identify);
  const methodsByPath = new Map([[OPENAPI_PATH, ["GET"]]]);
  for (const [name, handler] of Object.entries(handlers) as [CallName, AnyHandler][]) {
    const { method, path, takes }: Call = CALLS[name];
    if (!takes) app.on(method, path, limit);
    app.on(method, path, (context) => answer(context, name, handler, { authenticate, ledger, log }));
    methodsByPath.set(path, [...(methodsByPath.get(path) ?? []), method]);
  }
  for (const [path, methods] of methodsByPath) {
    const allow = methods.join(", ");
    app.all(path, ({ req }) => problem(405, `${req.path} takes ${allow}, not ${req.method}`, { allow }));
  }
  return new Hono().route(
    "/",
    app.onError((error) => problemOf(error, log)),
  );
}
