/** The two ways to run Creel, each with its processes under supervision. */
import { join } from "node:path";
import { type Relay, startRelay } from "../../infra/services/relay.ts";
import { Client } from "../../libs/client/api-client.ts";
import { DataDirectory } from "../../libs/runtime/data-directory.ts";
import { type Env, type Running, Workspace } from "../support/creel.ts";
import { Fleet, type Role, TOKEN } from "../support/fleet.ts";
import type { Service } from "../support/services.ts";
import { until } from "../support/until.ts";
import { type HeldStatement, LedgerTap } from "./ledger-tap.ts";
import { patiently } from "./patience.ts";
import { Supervised } from "./supervised.ts";

const SETTINGS = { CREEL_PARSE_THREADS: "2", CREEL_HANDLER_MEMORY_MB: "128" };

export interface Rig {
  /** Where the source is written, and commands are run. */
  readonly workspace: Workspace;
  readonly processes: Supervised[];
  /** Of the process that serves the API now. */
  client(): Client;
  begin(source: string): Promise<void>;
  /** Waits until every process is at work. */
  whole(): Promise<void>;
  /** Waits for the run to end. */
  finish(source: string): Promise<void>;
  close(): Promise<void>;
}

/** `creel run`, typed again whenever it dies. */
export class EmbeddedRig implements Rig {
  readonly workspace = new Workspace(SETTINGS);
  readonly directory = new DataDirectory(join(this.workspace.dir, ".creel"));
  readonly processes: Supervised[] = [];

  get command(): Supervised {
    const [command] = this.processes;
    if (!command) throw new Error("No crawl has begun");
    return command;
  }

  client(): Client {
    const owner = this.directory.readOwner();
    if (!owner || owner.pid !== this.command.running.process.pid) throw new Error("The command is still starting");
    return new Client({ ...owner, mend: "" });
  }

  async begin(source: string): Promise<void> {
    this.processes.push(new Supervised(() => this.workspace.start(["run", `sources/${source}.ts`])));
  }

  async whole(): Promise<void> {
    await patiently("the command to take up its run", async () => {
      const { items } = await this.client().call("listRuns", {});
      return items[0]?.interrupted === false;
    });
  }

  async finish(): Promise<void> {
    this.command.retire();
    await patiently("the command to end", () => !this.command.running.isAlive);
  }

  close(): Promise<void> {
    for (const process of this.processes) process.retire();
    return this.workspace.close();
  }
}

interface Worker {
  role: Role;
  process: Supervised;
  tap: LedgerTap;
}

/** A coordinator, two fetchers and two parsers, with a Postgres, a Redis and a bucket of their own. */
export class FleetRig implements Rig {
  readonly coordinator: Supervised;
  readonly #workers: Worker[] = [];
  readonly #extraServers: Service[] = [];

  private constructor(
    readonly workspace: Fleet,
    /** Every service's way to each server. */
    readonly network: Record<"postgres" | "redis" | "s3", Relay>,
    /** The way that no fault of the network touches. */
    readonly databaseUrl: string,
  ) {
    this.coordinator = new Supervised(() => this.#launch("coordinator"), workspace.members[0]?.running);
  }

  static async start(): Promise<FleetRig> {
    const fleet = await Fleet.onServers({ env: SETTINGS });
    const databaseUrl = fleet.serviceEnv.CREEL_DATABASE_URL ?? "";
    const divert = async (setting: string, defaultPort: number): Promise<Relay> => {
      const relay = await startRelay(new URL(fleet.serviceEnv[setting] ?? ""), defaultPort);
      fleet.serviceEnv[setting] = relay.url;
      return relay;
    };
    const network = {
      postgres: await divert("CREEL_DATABASE_URL", 5432),
      redis: await divert("CREEL_REDIS_URL", 6379),
      s3: await divert("CREEL_S3_ENDPOINT", 80),
    };
    await fleet.add("coordinator");
    const rig = new FleetRig(fleet, network, databaseUrl);
    for (const role of ["fetcher", "fetcher", "parser", "parser"] as const) {
      const tap = new LedgerTap(network.postgres.url);
      const env = { CREEL_DATABASE_URL: await tap.listen() };
      rig.#workers.push({ role, tap, process: new Supervised(() => rig.#launch(role, env)) });
    }
    return rig;
  }

  get processes(): Supervised[] {
    return [this.coordinator, ...this.#workers.map(({ process }) => process)];
  }

  get servers(): NonNullable<Fleet["servers"]> {
    if (!this.workspace.servers) throw new Error("The fleet has no servers");
    return this.workspace.servers;
  }

  closeLater(server: Service): void {
    this.#extraServers.push(server);
  }

  /** Catches the next worker of a role that commits, so that no fault is wasted on an idle one. */
  async nextToCommit(role: Role): Promise<{ worker: Supervised; statement: HeldStatement }> {
    const workers = this.#workers.filter((worker) => worker.role === role);
    let caught: { worker: Supervised; statement: HeldStatement } | undefined;
    for (const { tap, process } of workers) {
      tap.onCommit = (statement) => {
        for (const other of workers) other.tap.onCommit = undefined;
        caught = { worker: process, statement };
      };
    }
    return until(`a ${role} to commit`, () => caught);
  }

  client(): Client {
    const { url } = this.coordinator.running;
    if (!url) throw new Error("The coordinator is still starting");
    this.workspace.env.CREEL_COORDINATOR_URL = url;
    return new Client({ url, token: TOKEN, mend: "" });
  }

  async begin(source: string): Promise<void> {
    await this.client().call("startRun", { source });
  }

  async whole(): Promise<void> {
    await Promise.all(this.processes.map((process) => process.ready()));
  }

  async finish(source: string): Promise<void> {
    await patiently("the run to end", async () => (await this.client().call("listRuns", { source })).items[0]?.endedAt);
  }

  async close(): Promise<void> {
    for (const process of this.processes) process.retire();
    await this.workspace.close();
    await Promise.all([...Object.values(this.network), ...this.#extraServers].map((server) => server.close()));
    for (const { tap } of this.#workers) tap.close();
  }

  #launch(role: Role, env: Env = {}): Running {
    return this.workspace.start([role], { ...this.workspace.serviceEnv, CREEL_COORDINATOR_URL: undefined, ...env });
  }
}
