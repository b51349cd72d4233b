import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, type TestContext, test, vi } from "vitest";
import { type S3Service, startS3 } from "../../../test/support/services.ts";
import { Delivery } from "../../delivery/export/delivery.ts";
import { s3Folder } from "../../delivery/export/s3-folder.ts";
import { S3Store } from "./s3-store.ts";

let s3: S3Service;
beforeAll(async () => {
  s3 = await startS3();
  Object.assign(process.env, s3.env);
});
afterAll(() => s3.close());

type Meddle = (
  incoming: IncomingMessage,
  pass: () => Promise<IncomingMessage>,
  out: ServerResponse,
) => Promise<unknown>;

/** A store whose requests reach the real server by way of `meddle`, which gives the answer to pass back, if any. */
async function meddled({ onTestFinished }: TestContext, meddle: Meddle) {
  const proxy = createServer(async (incoming, out) => {
    const { method, headers, url } = incoming;
    const pass = async () => (await once(incoming.pipe(request(s3.url + url, { method, headers })), "response"))[0];
    const answer = (await meddle(incoming, pass, out)) as IncomingMessage;
    if (answer instanceof Readable) answer.pipe(out.writeHead(answer.statusCode, answer.headers));
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  const place = { url: `s3://${s3.newBucketName()}/a`, endpoint: `http://127.0.0.1:${proxy.address().port}` };
  const store = new S3Store(place);
  onTestFinished(() => store.close().then(() => proxy.close().closeAllConnections()));
  await store.check();
  return { ...place, store };
}

const isCompletion = ({ method, url }: IncomingMessage) => method === "POST" && url.includes("uploadId");
const streamOf = (text: string) => Readable.from([Buffer.from(text)]);
const failInside200 = (out: ServerResponse) => void out.end("  <Error><Code>InternalError</Code></Error>");

describe.concurrent("a real S3 server", () => {
  test("that answers in 6 s is waited for, and is asked twice only once", async (context) => {
    let puts = 0;
    const { store } = await meddled(context, async ({ url }, pass) => {
      const answer = await pass();
      if (url.includes("PutObject")) await sleep(6000, puts++);
      return answer;
    });
    await store.put("one", Buffer.from("1"));
    await store.put("two", Buffer.from("2"));
    context.expect([puts, await store.readText("two")]).toEqual([3, "2"]);
  });

  test("may be silent for long while it completes an upload", async (context) => {
    let completions = 0;
    const { store } = await meddled(context, async (incoming, pass) => {
      if (isCompletion(incoming)) await sleep(15_000, completions++);
      return pass();
    });
    await store.put("large", streamOf("whole"));
    context.expect([completions, await store.readText("large")]).toEqual([1, "whole"]);
  });

  test.for(["fails inside a 200", "loses its answer"])(
    "completes an upload where it first %s",
    async (how, context) => {
      let completions = 0;
      const { store } = await meddled(context, async (incoming, pass, out) => {
        if (!isCompletion(incoming) || completions++ > 0) return pass();
        if (how === "fails inside a 200") return failInside200(out);
        await (await pass()).toArray();
        out.destroy();
      });
      await store.put("large", streamOf("whole"));
      context.expect([completions, await store.readText("large")]).toEqual([2, "whole"]);
    },
  );

  test("that cannot complete an export keeps the one before, with its manifest", async (context) => {
    let fails = false;
    const { store, url, endpoint } = await meddled(context, async (incoming, pass, out) =>
      fails && isCompletion(incoming) ? failInside200(out) : pass(),
    );
    const deliver = async (text: string, stale: string[]) => {
      await using delivery = new Delivery(s3Folder(url, endpoint), "manifest");
      await delivery.add("records", streamOf(text));
      await delivery.commit(text, stale);
    };
    await store.put("batch", Buffer.from("old"));
    await deliver("old", []);
    fails = true;
    await context.expect(deliver("new", ["batch"])).rejects.toThrow("InternalError");
    const kept = await Promise.all(["manifest", "records", "batch"].map((name) => store.readText(name)));
    context.expect(kept).toEqual(['"old"\n', "old", "old"]);
  });
});

test("signs for the region of the environment, or else of the profile, or else the default", async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "creel-aws-"));
  context.onTestFinished(() => void vi.unstubAllEnvs());
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "config"), "[profile team]\nregion = eu-west-2\n");
  const { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: secret } = s3.env;
  const keys = `aws_access_key_id = ${id}\naws_secret_access_key = ${secret}\n`;
  writeFileSync(join(folder, "credentials"), `[default]\n${keys}[team]\n${keys}`);
  const regions = [];
  const { url, endpoint } = await meddled(context, ({ headers }, pass) => {
    regions.push(/\/([\w-]+)\/s3\//.exec(headers.authorization)[1]);
    return pass();
  });
  vi.stubEnv("AWS_ACCESS_KEY_ID", undefined);
  vi.stubEnv("AWS_CONFIG_FILE", join(folder, "config"));
  vi.stubEnv("AWS_SHARED_CREDENTIALS_FILE", join(folder, "credentials"));
  for (const [region, profile, wanted] of [
    [undefined, undefined, "us-east-1"],
    [undefined, "team", "eu-west-2"],
    ["ap-south-1", "team", "ap-south-1"],
  ]) {
    vi.stubEnv("AWS_REGION", region);
    vi.stubEnv("AWS_PROFILE", profile);
    const store = new S3Store({ url, endpoint });
    await store.readText("any").catch(() => {});
    await store.close();
    context.expect(regions.at(-1)).toBe(wanted);
  }
});
