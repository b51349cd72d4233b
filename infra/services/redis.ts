import { Redis } from "ioredis";
import { requireProgram } from "../programs.ts";
import { namedServer } from "./named-server.ts";
import { LOOPBACK } from "./ports.ts";
import { startRelay } from "./relay.ts";
import { startInSandbox } from "./sandbox.ts";
import type { Service } from "./service.ts";

const DATABASE_COUNT = 16;
const CLAIM_SECONDS = 3_600;

/** An empty Redis, which is empty again after `stop` and `start`. */
export async function startRedis(): Promise<Service> {
  const named = namedServer("CREEL_TEST_REDIS_URL", ["redis:"]);
  return named ? borrowDatabase(named) : startOwnServer();
}

function startOwnServer(): Promise<Service> {
  return startInSandbox("redis", async (sandbox) => {
    const port = await sandbox.port();
    const url = `redis://${LOOPBACK}:${port}`;
    sandbox.daemon({
      command: requireProgram("redis-server"),
      args: ["--bind", LOOPBACK, "--port", String(port), "--save", ""],
      stopSignal: "KILL",
      probe: () => withClient(url, (redis) => redis.ping()),
    });
    return url;
  });
}

/** Takes one of a shared server's numbered databases. Database 0 holds the claims; one with data is never taken. */
async function borrowDatabase(server: URL): Promise<Service> {
  const claims = new URL("/0", server).href;
  for (let number = 1; number < DATABASE_COUNT; number++) {
    const database = new URL(`/${number}`, server);
    const claim = `creel-test:database:${number}`;
    if ((await withClient(database.href, (redis) => redis.dbsize())) > 0) continue;
    if (!(await withClient(claims, (redis) => redis.set(claim, "taken", "EX", CLAIM_SECONDS, "NX")))) continue;

    const relay = await startRelay(database, 6379);
    const stop = async () => {
      await relay.stop();
      await withClient(database.href, (redis) => redis.flushdb());
    };
    const close = async () => {
      await stop();
      await relay.close();
      await withClient(claims, (redis) => redis.del(claim));
    };
    return { ...relay, stop, close };
  }
  throw new Error("Databases 1 to 15 of CREEL_TEST_REDIS_URL are all in use. Empty the server, or name another.");
}

/** Sends one command, as an operator would. */
export function tellRedis(url: string, command: string): Promise<unknown> {
  const [name = "", ...args] = command.split(" ");
  return withClient(url, (redis) => redis.call(name, ...args));
}

async function withClient<T>(url: string, use: (redis: Redis) => Promise<T>): Promise<T> {
  const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => null });
  // A failed `connect` only says that the connection is closed; the cause comes as an event.
  const failed = new Promise<never>((_, reject) => redis.on("error", reject));
  try {
    return await Promise.race([failed, redis.connect().then(() => use(redis))]);
  } finally {
    redis.disconnect();
  }
}
