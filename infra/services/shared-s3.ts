/** Swift takes five seconds of CPU to start, so a test run has one, begun when the first file asks for it. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "../../libs/util/errors.ts";
import { LOOPBACK } from "./ports.ts";
import { startInSandbox } from "./sandbox.ts";
import type { Service } from "./service.ts";
import { setUpSwift } from "./swift.ts";

/** Holds a URL that answers with the endpoint. */
export const SHARED_S3_VARIABLE = "CREEL_TEST_SHARED_S3";

/** Vitest's global set-up. Gives its teardown. */
export async function setup(): Promise<() => Promise<void>> {
  let swift: Promise<Service> | undefined;
  const server = createServer((_, response) => {
    swift ??= startInSandbox("s3", setUpSwift);
    swift.then(
      ({ url }) => response.end(url),
      (error) => response.writeHead(500).end(messageOf(error)),
    );
  });
  await once(server.listen(0, LOOPBACK), "listening");
  process.env[SHARED_S3_VARIABLE] = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  return async () => {
    server.close();
    await (await swift?.catch(() => undefined))?.close();
  };
}

/** Undefined outside a test run, as in the benchmark. */
export async function sharedS3(): Promise<URL | undefined> {
  const address = process.env[SHARED_S3_VARIABLE];
  if (!address) return undefined;
  const response = await fetch(address);
  if (!response.ok) throw new Error(await response.text());
  return new URL(await response.text());
}
