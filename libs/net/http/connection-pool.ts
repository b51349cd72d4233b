import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import type { Connection } from "./connection.ts";
import { Http1Connection } from "./http1-connection.ts";
import { Http2Connection } from "./http2-connection.ts";

/** Open connections, by a key that says which requests may share them. A key is forgotten with its last socket. */
export class ConnectionPool {
  readonly #maxIdle: number;
  readonly #byKey = new Map<string, Set<Connection>>();
  /** The longest unused first. */
  readonly #idle = new Set<Connection>();

  constructor(maxIdle: number) {
    this.#maxIdle = maxIdle;
  }

  /** Always the oldest with room, so that the ones that a burst left behind fall idle and close. */
  take(key: string): Connection | undefined {
    for (const connection of this.#byKey.get(key) ?? []) {
      if (!connection.hasRoom) continue;
      this.#idle.delete(connection);
      return connection;
    }
    return undefined;
  }

  /** Speaks HTTP over a new socket. The connection counts as taken. */
  adopt(key: string, socket: Socket): Connection {
    const Kind = socket instanceof TLSSocket && socket.alpnProtocol === "h2" ? Http2Connection : Http1Connection;
    const connection: Connection = new Kind(socket, () => this.#noteIdle(connection));
    const siblings = this.#byKey.get(key) ?? new Set();
    this.#byKey.set(key, siblings.add(connection));
    socket.once("close", () => {
      this.#idle.delete(connection);
      siblings.delete(connection);
      if (siblings.size === 0) this.#byKey.delete(key);
    });
    return connection;
  }

  close(): void {
    for (const siblings of this.#byKey.values()) for (const connection of siblings) connection.close();
  }

  #noteIdle(connection: Connection): void {
    this.#idle.add(connection);
    if (this.#idle.size <= this.#maxIdle) return;
    const [oldest = connection] = this.#idle;
    this.#idle.delete(oldest);
    oldest.close();
  }
}
