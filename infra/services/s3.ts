import { randomBytes } from "node:crypto";
import { namedServer } from "./named-server.ts";
import { startRelay } from "./relay.ts";
import { startInSandbox } from "./sandbox.ts";
import type { Service } from "./service.ts";
import { sharedS3 } from "./shared-s3.ts";
import { SWIFT_CREDENTIALS, setUpSwift } from "./swift.ts";

export interface S3Service extends Service {
  /** The settings that lead a client to this server, and keep the AWS SDK from looking for keys anywhere else. */
  readonly env: {
    AWS_ACCESS_KEY_ID: string;
    AWS_SECRET_ACCESS_KEY: string;
    AWS_REGION: string;
    AWS_EC2_METADATA_DISABLED: "true";
    CREEL_S3_ENDPOINT: string;
  };
  /** A bucket name that nobody has used, since the server may be shared. */
  newBucketName(): string;
}

/** An S3 endpoint for path-style requests. Its data survives `stop` and `start`. */
export async function startS3(): Promise<S3Service> {
  const named = namedServer("CREEL_TEST_S3_ENDPOINT", ["http:"]);
  const credentials = named ? credentialsFromEnvironment() : SWIFT_CREDENTIALS;
  const running = named ?? (await sharedS3());
  const service = await (running ? startRelay(running, 80) : startInSandbox("s3", setUpSwift));
  return {
    ...service,
    env: { ...credentials, AWS_EC2_METADATA_DISABLED: "true", CREEL_S3_ENDPOINT: service.url },
    newBucketName: () => `creel-test-${randomBytes(8).toString("hex")}`,
  };
}

function credentialsFromEnvironment() {
  const { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION = "us-east-1" } = process.env;
  if (!AWS_ACCESS_KEY_ID || !AWS_SECRET_ACCESS_KEY) {
    throw new Error("CREEL_TEST_S3_ENDPOINT needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY as well.");
  }
  return { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION };
}
