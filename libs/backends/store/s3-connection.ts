import { setTimeout as sleep } from "node:timers/promises";
import { S3Client, S3ServiceException } from "@aws-sdk/client-s3";
import { codeOf, messageOf, ServiceError, UsageError } from "../../util/errors.ts";
import { DamagedError } from "./store.ts";

// A silent server gets two tries, so it is given up after about 9 s. Longer waits are the caller's to make.
const SILENCE_MS = 4_500;
const RETRY_WITHIN_MS = 6_000;
const RETRY_DELAYS_MS = [50, 250];

const BAD_KEYS = new Set(["InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken"]);
const BAD_REGION = new Set(["AuthorizationHeaderMalformed", "PermanentRedirect", "InvalidLocationConstraint"]);

export interface S3Options {
  /** `s3://bucket/prefix` */
  url: string;
  /** Of a server other than Amazon's. */
  endpoint?: string;
  /** Where the user wrote `url`, for messages. */
  urlSetting?: string;
}

/** A client for one bucket, with Creel's time-outs, retries and messages. */
export class S3Connection {
  readonly bucket: string;
  /** Empty, or ends in a slash. */
  readonly prefix: string;
  readonly region = process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || "us-east-1";
  readonly #client: S3Client;
  readonly #server: string;
  readonly #urlSetting: string;

  constructor({ url, endpoint, urlSetting = "CREEL_STORE_URL" }: S3Options) {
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
    this.#server = `S3 ${endpoint ? `at ${endpoint}` : `in ${this.region}`}`;
    this.#urlSetting = urlSetting;

    // The notice is about later versions of the SDK than the pinned one, and would break the logs' format.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
    const agent = { maxSockets: Number.POSITIVE_INFINITY };
    this.#client = new S3Client({
      region: this.region,
      ...(endpoint ? { endpoint, forcePathStyle: true } : { followRegionRedirects: true }),
      // Many servers other than Amazon's refuse the newer checksums. The signature covers each body already.
      requestChecksumCalculation: "WHEN_REQUIRED",
      responseChecksumValidation: "WHEN_REQUIRED",
      expectContinueHeader: false,
      // The SDK's own retries have no deadline, and do not cover a body that breaks off.
      maxAttempts: 1,
      requestHandler: { connectionTimeout: SILENCE_MS, socketTimeout: SILENCE_MS, httpAgent: agent, httpsAgent: agent },
    });
  }

  /** Runs an exchange that is safe to repeat. Rejects with its DamagedError, or else with a ServiceError. */
  async call<T>(exchange: (client: S3Client) => Promise<T>): Promise<T> {
    const deadline = performance.now() + RETRY_WITHIN_MS;
    for (let attempt = 0; ; attempt++) {
      try {
        return await exchange(this.#client);
      } catch (error) {
        if (error instanceof DamagedError) throw error;
        const delayMs = RETRY_DELAYS_MS[attempt];
        if (delayMs === undefined || !mayPass(error) || performance.now() > deadline) {
          throw new ServiceError(this.#explain(error));
        }
        await sleep(delayMs);
      }
    }
  }

  close(): void {
    this.#client.destroy();
  }

  // A server's own message is left out, since it may quote the request's key or token.
  #explain(error: unknown): string {
    const name = s3ErrorName(error);
    const server = this.#server;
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

function connectionFault(error: unknown): string {
  const isSilence = s3ErrorName(error) === "TimeoutError" && !codeOf(error);
  return isSilence ? "it does not answer" : messageOf(error).trim();
}

function mayPass(error: unknown): boolean {
  if (!(error instanceof S3ServiceException)) return s3ErrorName(error) !== "CredentialsProviderError";
  const status = statusOf(error) ?? 0;
  // The SDK corrects for a skewed clock on the next call; OperationAborted is a race to create the bucket.
  return status >= 500 || status === 429 || /^(RequestTimeout|RequestTimeTooSkewed|OperationAborted)$/.test(error.name);
}
