import { availableParallelism, homedir } from "node:os";
import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { UsageError } from "./errors.ts";

function url(example: string, ...schemes: string[]): z.ZodOptional<z.ZodString> {
  // The value is never repeated in the error, since it may hold a password.
  return z
    .string()
    .refine(
      (text) => schemes.includes(URL.parse(text)?.protocol.slice(0, -1) ?? ""),
      `must be a URL such as ${example}`,
    )
    .optional();
}

function wholeFrom(least: number) {
  const error = ({ input }: { input?: unknown }): string => `must be a whole number from ${least} up, not "${input}"`;
  return z
    .string()
    .refine((text) => /^\d{1,9}$/.test(text) && Number(text) >= least, { error })
    .transform(Number);
}

function whole(fallback: number, least = 1) {
  return wholeFrom(least).default(fallback);
}

const listen = z.string().transform((text, context) => {
  const [, host = "", port] = /^(?:\[?([^/]*?)\]?:)?(\d{1,5})$/.exec(text) ?? [];
  if (!port || Number(port) > 65_535) context.addIssue(`must be host:port, such as 127.0.0.1:7700, not "${text}"`);
  return { host: host || "127.0.0.1", port: Number(port) };
});

/** Outside a shell, as in an MCP client's settings, nothing has expanded a leading `~`. */
const folder = z.string().transform((path) => path.replace(/^~(?=$|[\\/])/, () => homedir()));

const token = z
  .string()
  .regex(/^[\x21-\x7e]+$/, "must be printable ASCII with no spaces")
  .optional();

/** Every environment variable that Creel reads. The descriptions are the manual's. */
export const settingsSchema = z.object({
  CREEL_DATA_DIR: folder
    .default(".creel")
    .describe("Embedded: the data directory, which holds the ledger and the store. Default `.creel`"),
  CREEL_COORDINATOR_URL: url("http://127.0.0.1:7700", "http", "https").describe(
    "Commands: the fleet to drive. Without it they run embedded",
  ),
  CREEL_API_TOKEN: token.describe(
    "Coordinator: the admin token, without which it listens only on loopback. Commands: the token that they send",
  ),
  CREEL_API_READ_TOKEN: token.describe("Coordinator: a second token, which can only read"),
  CREEL_DATABASE_URL: url("postgres://user:password@host/creel", "postgres", "postgresql").describe(
    "Services: Postgres 14 or later",
  ),
  CREEL_REDIS_URL: url("redis://host:6379", "redis", "rediss").describe(
    "Services: Redis 6.2 or later, with `maxmemory-policy noeviction`",
  ),
  CREEL_STORE_URL: url("s3://bucket/prefix", "s3").describe(
    "Services: `s3://bucket/prefix`, with the usual `AWS_*` credentials and region. A missing bucket is created",
  ),
  CREEL_S3_ENDPOINT: url("http://127.0.0.1:8333", "http", "https").describe(
    "Services and exports: an S3 server other than Amazon's",
  ),
  CREEL_SOURCES: folder
    .optional()
    .describe(
      "Coordinator, parser, embedded: a folder of source files, which can then be run by name. A fetcher needs it for middleware and custom engines",
    ),
  CREEL_LISTEN: listen
    .optional()
    .describe(
      "Services: `host:port` of `/healthz`, `/readyz`, `/metrics` and the API. Default `127.0.0.1:7700` for a coordinator, and a free loopback port for a worker",
    ),
  CREEL_FETCH_CONCURRENCY: whole(512).describe(
    "Fetching: the most requests that one process has in flight. Default 512",
  ),
  CREEL_ENGINES: z
    .string()
    .transform((text) =>
      text
        .toLowerCase()
        .split(/[\s,]+/)
        .filter(Boolean),
    )
    .refine(
      (names) => names.length > 0 && names.every((name) => /^(http|browser)$/.test(name)),
      "must be http, browser or both",
    )
    .optional()
    .describe(
      "Fetcher: the queues that it serves, `http`, `browser` or both. Default `http`, and `browser` where Chromium is found",
    ),
  CREEL_CHROMIUM: z
    .string()
    .optional()
    .describe(
      "Fetching: the browser's program. Default `chromium` or Chrome on the PATH, or Chrome or Edge where macOS and Windows install them",
    ),
  CREEL_BROWSER_PAGES: whole(4).describe(
    "Fetching: the most pages that one process has open in the browser. Default 4",
  ),
  CREEL_ALLOW_NETWORKS: z
    .string()
    .default("")
    .describe("Fetching and webhooks: non-public ranges that may be reached, as comma-separated CIDRs"),
  CREEL_SIGNING_KEY: folder
    .refine((path) => !/PRIVATE KEY|^\{/.test(path), "must be the path of the key's file, not the key")
    .optional()
    .describe("Fetching: the file of the private key that signs every request, as `creel keygen` writes it"),
  CREEL_SIGNATURE_AGENT: z
    .string()
    .regex(
      /^https:\/\/[\w.:-]+(\/|\/\.well-known\/http-message-signatures-directory)?$/i,
      "must be an https:// origin with no path, such as https://crawler.example",
    )
    .transform((text) => URL.parse(text)?.origin ?? text)
    .optional()
    .describe("Fetching: the `https://` origin that publishes the signing key's directory"),
  CREEL_SIGNATURE_AGENT_FORM: z
    .enum(["string", "dictionary"], "must be string or dictionary")
    .default("string")
    .describe("Fetching: how the `Signature-Agent` header is written, `string` (the default) or `dictionary`"),
  CREEL_PARSE_THREADS: whole(availableParallelism()).describe(
    "Parsing: the most threads that run handlers, not counting spares for stuck ones. Default one for each core. The last thread starts only once pages have waited while 3 s of CPU went unused",
  ),
  CREEL_HANDLER_MEMORY_MB: whole(1024, 64).describe(
    "Parsing: the megabytes of heap and Buffers that each handler thread may use. Default 1024",
  ),
  CREEL_OCR_LANGUAGES: z
    .string()
    .regex(/^[a-z_]{3,20}(?: *[,+] *[a-z_]{3,20})*$/, "must be Tesseract's codes for languages, such as eng,deu")
    .transform((codes) => codes.split(/ *[,+] */))
    .default(["eng"])
    .describe("Parsing: the [languages of scans](content.md#scans-and-images), such as `eng,deu`. Default `eng`"),
  CREEL_OCR_MAX_PAGES: whole(50, 0).describe("Parsing: the most pages of one file that are read by OCR. Default 50"),
  CREEL_RETENTION_RUNS: wholeFrom(1)
    .optional()
    .describe("Coordinator, embedded: `retention.runs` for every source that has no `retention` of its own"),
  CREEL_RETENTION_DAYS: wholeFrom(1)
    .optional()
    .describe("Coordinator, embedded: `retention.days` for every source that has no `retention` of its own"),
  CREEL_DRAIN_SECONDS: whole(20, 0).describe(
    "Services: how long current work may take to finish after SIGTERM. Default 20",
  ),
  CREEL_LOG_LEVEL: z
    .enum(["debug", "info", "warn", "error", "silent"], "must be debug, info, warn, error or silent")
    .default("info")
    .describe("Services: `debug`, `info` (the default), `warn`, `error` or `silent`"),
});

export type Settings = z.output<typeof settingsSchema>;

const NAMES = Object.keys(settingsSchema.shape);

/** An empty variable counts as unset, as compose files and shells leave them. */
export function readSettings(environment: NodeJS.ProcessEnv = process.env): Settings {
  const result = settingsSchema.safeParse(
    Object.fromEntries(NAMES.map((name) => [name, environment[name]?.trim() || undefined])),
  );
  if (result.success) return result.data;
  throw new UsageError(result.error.issues.map(({ path, message }) => `${String(path[0])} ${message}`).join(". "));
}

/** Variables that are nearly one of Creel's. Others with its prefix are left alone: Kubernetes makes some. */
export function misspelledSettings(environment: NodeJS.ProcessEnv = process.env): string[] {
  return Object.keys(environment).flatMap((name) => {
    const meant =
      name.startsWith("CREEL_") && !NAMES.includes(name) && NAMES.find((known) => distance(name, known) <= 2);
    return meant ? [`${name} is not a setting. Did you mean ${meant}?`] : [];
  });
}

export function requireSettings<Name extends keyof Settings>(
  settings: Settings,
  service: string,
  names: Name[],
): { [Key in Name]-?: NonNullable<Settings[Key]> } {
  const missing = names.filter((name) => settings[name] === undefined);
  if (missing.length > 0) throw new UsageError(`A ${service} needs ${missing.join(", ")} to be set`);
  return settings as unknown as { [Key in Name]-?: NonNullable<Settings[Key]> };
}
