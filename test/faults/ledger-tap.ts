import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A statement's text is sent only when a connection first prepares it, and from then on its name. */
const PREPARES_RUN_LOCK = /(creel_\d+)\0[^\0]*pg_advisory_xact_lock_shared/;

/** A statement that a worker has sent while it holds a run's lock, and that Postgres has not yet been given. */
export interface HeldStatement {
  /** Gives Postgres the first of its protocol messages, as when a process stops between two writes. */
  begin(): void;
  release(): void;
}

/** A relay between one worker and Postgres, which lets a fault strike at an exact moment of a commit. */
export class LedgerTap {
  /** Gets the next statement that follows a run's lock. */
  onCommit: ((statement: HeldStatement) => void) | undefined;
  readonly #server = createServer({ noDelay: true }, (worker) => this.#relay(worker));
  readonly #postgres: URL;

  constructor(databaseUrl: string) {
    this.#postgres = new URL(databaseUrl);
  }

  /** Gives the database URL for the worker. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const { port } = this.#server.address() as AddressInfo;
    return Object.assign(new URL(this.#postgres), { port }).href;
  }

  close(): void {
    this.#server.close();
  }

  #relay(worker: Socket): void {
    const postgres = connect({ host: this.#postgres.hostname, port: Number(this.#postgres.port), noDelay: true });
    postgres.on("error", () => worker.destroy()).pipe(worker);
    worker.on("error", () => {}).on("close", () => postgres.destroy());
    let holdsLock = false;
    let lockName: string | undefined;
    worker.on("data", (bytes) => {
      if (holdsLock && this.onCommit) {
        worker.pause();
        let given = 0;
        this.onCommit({
          begin() {
            // A message is a type byte, and then a length that counts itself.
            given = 1 + bytes.readInt32BE(1);
            postgres.write(bytes.subarray(0, given));
          },
          release() {
            postgres.write(bytes.subarray(given));
            worker.resume();
          },
        });
      } else {
        postgres.write(bytes);
      }
      lockName = PREPARES_RUN_LOCK.exec(bytes.toString("latin1"))?.[1] ?? lockName;
      holdsLock = lockName !== undefined && bytes.includes(`${lockName}\0`);
    });
  }
}
