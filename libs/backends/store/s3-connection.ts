import { setTimeout as sleep } from "node:timers/promises";
import { S3Client, S3ServiceException } from "@aws-sdk/client-s3";
import { loadConfig, NODE_REGION_CONFIG_FILE_OPTIONS, NODE_REGION_CONFIG_OPTIONS } from "@smithy/core/config";
import { codeOf, messageOf, ServiceError, UsageError } from "../../util/errors.ts";
import { Patience } from "./s3-patience.ts";
import { DamagedError } from "./store.ts";

const CONNECT_WITHIN_MS = 4_500;
const RETRY_DELAYS_MS = [50, 250];
/** Longer waits are the caller's to make. */
const TRIES_OF_SILENT_SERVER = 2;

const BAD_KEYS = new Set(["InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken"]);
const BAD_REGION = new Set(["AuthorizationHeaderMalformed", "PermanentRedirect", "InvalidLocationConstraint"]);
/**
 * The SDK corrects for a skewed clock on the next call, and OperationAborted is a race to create the bucket. The last two
 * may come inside a 200, when an upload is completed.
 */
const PASSING_FAULTS = /^(RequestTimeout|RequestTimeTooSkewed|OperationAborted|InternalError|SlowDown)$/;

export interface S3Options {
  /** `s3://bucket/prefix` */
  url: string;
  /** Of a server other than Amazon's. */
  endpoint?: string;
  /** Where the user wrote `url`, for messages. */
  urlSetting?: string;
  /** The shortest silence after which a request is given up. For a caller that does not try again. */
  leastPatienceMs?: number;
}

/** A client for one bucket, with Creel's time-outs, retries and messages. */
export class S3Connection {
  readonly bucket: string;
  /** Empty, or ends in a slash. */
  readonly prefix: string;
  /** As the SDK would find it, except that no metadata service is asked, and that there is a default. */
  readonly region = loadConfig(
    {
      ...NODE_REGION_CONFIG_OPTIONS,
      environmentVariableSelector: (env) => env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined,
      default: "us-east-1",
    },
    NODE_REGION_CONFIG_FILE_OPTIONS,
  );
  /** By their time-out, which the SDK fixes for a client. */
  readonly #clients = new Map<number, S3Client>();
  readonly #patience: Patience;
  readonly #endpoint: string | undefined;
  readonly #urlSetting: string;

  constructor({ url, endpoint, urlSetting = "CREEL_STORE_URL", leastPatienceMs }: S3Options) {
    // Neither setting is repeated in its error: a wrong one may hold a key.
    const [, bucket, path = ""] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/i.exec(url) ?? [];
    if (!bucket) {
      throw new UsageError(
        `${urlSetting} must look like s3://bucket/path. Keys belong in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`,
      );
    }
    if (endpoint && !(/^https?:\/\/[^@?#]+$/i.test(endpoint) && URL.canParse(endpoint))) {
      throw new UsageError("CREEL_S3_ENDPOINT must look like https://host:port, with no user name or password.");
    }
    this.bucket = bucket;
    this.prefix = path === "" || path.endsWith("/") ? path : `${path}/`;
    this.#endpoint = endpoint;
    this.#patience = new Patience(leastPatienceMs);
    this.#urlSetting = urlSetting;

    // The notice is about later versions of the SDK than the pinned one, and would break the logs' format.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  }

  /**
   * Runs an exchange that is safe to repeat. Rejects with its DamagedError, or else with a ServiceError. `patienceMs` is
   * for one whose length says nothing of the server's health.
   */
  async call<T>(exchange: (client: S3Client) => Promise<T>, patienceMs?: number): Promise<T> {
    for (let attempt = 0, silences = 0; ; attempt++) {
      const [began, limitMs] = [performance.now(), patienceMs ?? this.#patience.limitMs(performance.now())];
      try {
        const result = await exchange(this.#clientWith(limitMs));
        if (!patienceMs) this.#patience.answered(began, performance.now());
        return result;
      } catch (error) {
        if (error instanceof DamagedError) throw error;
        if (isSilence(error)) {
          silences += 1;
          if (!patienceMs) this.#patience.ranOut(limitMs, performance.now());
        }
        const delayMs = RETRY_DELAYS_MS[attempt];
        if (delayMs === undefined || !mayPass(error) || silences === TRIES_OF_SILENT_SERVER) {
          throw new ServiceError(await this.#explain(error));
        }
        await sleep(delayMs);
      }
    }
  }

  close(): void {
    for (const client of this.#clients.values()) client.destroy();
  }

  #clientWith(socketTimeout: number): S3Client {
    const endpoint = this.#endpoint;
    const agent = { maxSockets: Number.POSITIVE_INFINITY };
    const client =
      this.#clients.get(socketTimeout) ??
      new S3Client({
        region: this.region,
        ...(endpoint ? { endpoint, forcePathStyle: true } : { followRegionRedirects: true }),
        // Many servers other than Amazon's refuse the newer checksums. The signature covers each body already.
        requestChecksumCalculation: "WHEN_REQUIRED",
        responseChecksumValidation: "WHEN_REQUIRED",
        expectContinueHeader: false,
        // The SDK's own retries have no deadline, and do not cover a body that breaks off.
        maxAttempts: 1,
        requestHandler: { connectionTimeout: CONNECT_WITHIN_MS, socketTimeout, httpAgent: agent, httpsAgent: agent },
      });
    this.#clients.set(socketTimeout, client);
    return client;
  }

  // A server's own message is left out, since it may quote the request's key or token.
  async #explain(error: unknown): Promise<string> {
    const name = s3ErrorName(error);
    const server = `S3 ${this.#endpoint ? `at ${this.#endpoint}` : `in ${await this.region()}`}`;
    const bucket = `the bucket "${this.bucket}"`;
    const keys = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
    if (name === "CredentialsProviderError") return `Found no credentials for ${server}. Set ${keys}.`;
    if (BAD_KEYS.has(name)) return `${server} refused the credentials (${name}). Check ${keys}.`;
    if (BAD_REGION.has(name)) return `${server} expects another region for ${bucket} (${name}). Check AWS_REGION.`;
    if (name === "NoSuchBucket") return `${server} does not have ${bucket}. Check ${this.#urlSetting}.`;
    if (name === "InvalidBucketName") return `${server} refuses the name of ${bucket}. Check ${this.#urlSetting}.`;
    if (name === "AccessDenied") {
      return `${server} denies access to ${bucket}. Check ${this.#urlSetting}, ${keys}, and the key's permissions.`;
    }
    const status = statusOf(error);
    const cause = status && !codeOf(error) ? `HTTP ${status}, ${name}` : connectionFault(error);
    return `Cannot use ${bucket} on ${server} (${cause}). Check that it is running, and CREEL_S3_ENDPOINT.`;
  }
}

/** S3's code for a refusal, such as `NoSuchKey`, or the name of any other error. */
export function s3ErrorName(error: unknown): string {
  return error instanceof Error ? error.name : "";
}

function statusOf(error: unknown): number | undefined {
  // An answer that is not S3's gives a plain error with the same metadata.
  return (error as Partial<S3ServiceException>).$metadata?.httpStatusCode;
}

function isSilence(error: unknown): boolean {
  return s3ErrorName(error) === "TimeoutError" && !codeOf(error);
}

function connectionFault(error: unknown): string {
  return isSilence(error) ? "it does not answer" : messageOf(error).trim();
}

function mayPass(error: unknown): boolean {
  if (!(error instanceof S3ServiceException)) return s3ErrorName(error) !== "CredentialsProviderError";
  const status = statusOf(error) ?? 0;
  return status >= 500 || status === 429 || PASSING_FAULTS.test(error.name);
}
