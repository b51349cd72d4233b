import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { type Env, type Running, Workspace } from "./creel.ts";
import { latch } from "./latch.ts";
import { type PostgresService, type S3Service, type Service, startPostgres, startRedis, startS3 } from "./services.ts";
import { until } from "./until.ts";

export const TOKEN = "test-token";

export type Role = "coordinator" | "fetcher" | "parser";

export interface Member {
  role: Role;
  url: string;
  running: Running;
}

/** Real services, which commands in this workspace drive. With no `servers`, one embedded coordinator does it all. */
export class Fleet extends Workspace {
  readonly members: Member[] = [];
  readonly #endings = new Map<string, ReturnType<typeof latch>>();

  private constructor(
    readonly serviceEnv: Env,
    readonly servers?: { postgres: PostgresService; redis: Service; s3: S3Service },
  ) {
    super({ CREEL_API_TOKEN: TOKEN });
    mkdirSync(join(this.dir, "sources"));
    this.serviceEnv = {
      CREEL_SOURCES: join(this.dir, "sources"),
      CREEL_LISTEN: "127.0.0.1:0",
      CREEL_ALLOW_NETWORKS: "127.0.0.0/8",
      ...serviceEnv,
    };
  }

  /** The servers of a fleet, with none of its services yet. */
  static async onServers({ durable = false, env = {} as Env } = {}): Promise<Fleet> {
    const [postgres, redis, s3] = await Promise.all([startPostgres({ durable }), startRedis(), startS3()]);
    const urls = {
      CREEL_DATABASE_URL: await postgres.createDatabase(),
      CREEL_REDIS_URL: redis.url,
      CREEL_STORE_URL: `s3://${s3.newBucketName()}/creel`,
    };
    return new Fleet({ ...s3.env, ...urls, ...env }, { postgres, redis, s3 });
  }

  static async start({ fetchers = 1, parsers = 1, durable = false, env = {} as Env } = {}): Promise<Fleet> {
    const fleet = await Fleet.onServers({ durable, env });
    const roles: Role[] = [...Array(fetchers).fill("fetcher"), ...Array(parsers).fill("parser"), "coordinator"];
    await Promise.all(roles.map((role) => fleet.add(role))).catch(fleet.#abandon);
    return fleet;
  }

  /** For a caller that brings its own coordinator. */
  static unstarted(): Fleet {
    return new Fleet({});
  }

  static async embedded(env: Env = {}): Promise<Fleet> {
    const fleet = new Fleet(env);
    await fleet.add("coordinator").catch(fleet.#abandon);
    return fleet;
  }

  /** A caller that never gets the fleet cannot close it. */
  readonly #abandon = async (error: unknown): Promise<never> => {
    await this.close();
    throw error;
  };

  override start(args: string[], env: Env = {}, wrapper: string[] = []): Running {
    const running = super.start(args, env, wrapper);
    createInterface(running.process.stderr as Readable).on("line", (line) => this.hear(line));
    return running;
  }

  /** Takes a line of a service's log. Asking all the time whether a small run has ended would cost as much as the run. */
  hear(line: string): void {
    const run = /"run":(\d+).*"msg":"A run has ended"/.exec(line)?.[1];
    if (run) this.#ending(run).open();
  }

  #ending(run: string): ReturnType<typeof latch> {
    const ending = this.#endings.get(run) ?? latch();
    this.#endings.set(run, ending);
    return ending;
  }

  /** Starts a service and waits until it is ready. Commands go to the newest coordinator. */
  async add(role: Role, env: Env = {}): Promise<Member> {
    const running = this.start([role], { ...this.serviceEnv, CREEL_COORDINATOR_URL: undefined, ...env });
    const member = { role, url: await running.ready(), running };
    this.members.push(member);
    if (role === "coordinator") this.env.CREEL_COORDINATOR_URL = member.url;
    return member;
  }

  /** Calls the API, with a POST where there is a body, and gives the JSON of a successful answer. */
  async api(path: string, body?: object) {
    const response = await fetch(`${this.env.CREEL_COORDINATOR_URL}/v1${path}`, {
      headers: { authorization: `Bearer ${TOKEN}` },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
    return response.headers.get("content-type")?.includes("ndjson")
      ? text
          .split("\n")
          .filter(Boolean)
          .map((line) => JSON.parse(line))
      : JSON.parse(text);
  }

  /** The report of a run, once it has ended. */
  ended({ run }: { run: string }, timeoutMs?: number) {
    return until(
      `run ${run} to end`,
      () => this.api(`/runs/${run}`).then((report) => report.endedAt && report),
      timeoutMs,
      this.#ending(run).passed,
    );
  }

  /** Runs a source to its end through the API, which costs no process. With `fields`, writes the source first. */
  async crawl(name: string, fields?: string, params: Record<string, string> = {}) {
    if (fields !== undefined) this.source(name, fields);
    return this.ended(await this.api("/runs", { source: name, params }));
  }

  removeSources(): void {
    const folder = join(this.dir, "sources");
    for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
  }

  records(source: string, query = "") {
    return this.api(`/sources/${source}/export${query}`);
  }

  async failures({ run }: { run: string }) {
    return (await this.api(`/runs/${run}/failures?limit=1000`)).items;
  }

  override async close(): Promise<void> {
    await super.close();
    await Promise.all(Object.values(this.servers ?? {}).map((server) => server.close()));
  }
}
