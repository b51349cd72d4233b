import type { Socket } from "node:net";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

/** How long a statement goes unanswered before the server is asked about it. */
const QUIET_MS = 1500;
const ASK_AGAIN_MS = 1000;
const ASK_AGAIN_WHILE_WORKING_MS = 3000;
const ANSWER_WITHIN_MS = 3000;
/** One may be an answer that is on its way. */
const STRIKES = 2;

/** A statement that began in the last second is not one that has been waited for: a pooler gave its session to another. */
const WORKING_SESSIONS = `
  select pid from pg_stat_activity
  where datname = current_database() and usename = current_user and wait_event_type is distinct from 'Client'
    and (query_start > clock_timestamp() - interval '1 s') is not true`;

export interface Watched {
  socket: Socket;
  isWaiting(): boolean;
  /** The server process that has the statement, once that is known. */
  pid(): number | undefined;
}

/**
 * Tells a dead connection from a long statement, which no time limit can: a migration may rightly take an hour. When an
 * answer is late, it asks the server over a new connection whether that session is at work.
 */
export class SilenceWatch {
  #asking: Promise<Set<number> | "unknown"> | undefined;

  constructor(private readonly config: pg.ClientConfig) {}

  watch(watched: Watched, onSilent: () => void): void {
    let isLooking = false;
    watched.socket.setTimeout(QUIET_MS).on("timeout", async () => {
      if (isLooking || !watched.isWaiting()) return;
      isLooking = true;
      if (await this.#isSilent(watched)) onSilent();
      isLooking = false;
      // The next statement's time-out may have come and gone meanwhile.
      watched.socket.setTimeout(QUIET_MS);
    });
  }

  async #isSilent({ socket, pid }: Watched): Promise<boolean> {
    const { bytesRead } = socket;
    const isQuiet = (): boolean => socket.bytesRead === bytesRead && !socket.destroyed;
    for (let strikes = 0; isQuiet(); ) {
      const working = await this.#workingSessions();
      // This process may have been stalled itself, with the answer waiting to be read.
      await nextTurn();
      const own = pid();
      strikes = own !== undefined && (working === "unknown" || working.has(own)) ? 0 : strikes + 1;
      if (strikes === STRIKES) return isQuiet();
      await sleep(strikes > 0 ? ASK_AGAIN_MS : ASK_AGAIN_WHILE_WORKING_MS, undefined, { ref: false });
    }
    return false;
  }

  #workingSessions(): Promise<Set<number> | "unknown"> {
    this.#asking ??= this.#ask().finally(() => {
      this.#asking = undefined;
    });
    return this.#asking;
  }

  /** None works on a server that is out of reach. One that is there and has no room for the question may be fine. */
  async #ask(): Promise<Set<number> | "unknown"> {
    let client: pg.Client | undefined;
    let isConnected = false;
    try {
      client = new pg.Client({
        ...this.config,
        connectionTimeoutMillis: ANSWER_WITHIN_MS,
        query_timeout: ANSWER_WITHIN_MS,
      });
      await client.on("error", () => {}).connect();
      isConnected = true;
      const { rows } = await client.query<{ pid: number }>(WORKING_SESSIONS);
      return new Set(rows.map(({ pid }) => pid));
    } catch (error) {
      return isConnected || error instanceof pg.DatabaseError ? "unknown" : new Set();
    } finally {
      void client?.end();
    }
  }
}
