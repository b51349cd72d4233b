import { LRUCache } from "lru-cache";
import { FetchFault } from "../engine.ts";
import type { Endpoint } from "./message.ts";

const MAX_HOSTS = 10_000;
const REMEMBERED_MS = 3_600_000;

/**
 * Some servers offer HTTP/2 and then reset, garble or ignore its streams. A request that broke has its next try, under a
 * token of its own, over HTTP/1.1. If that works, the host's other requests follow, and so use up no retries.
 */
export class Http1Fallback {
  readonly #hosts = new LRUCache<string, true>({ max: MAX_HOSTS, ttl: REMEMBERED_MS });

  async send<Response>(
    { host, secure }: Endpoint,
    brokeBefore: boolean | undefined,
    send: (avoidsHttp2: boolean) => Promise<Response>,
  ): Promise<Response> {
    if (!secure || !(brokeBefore || this.#hosts.has(host))) return send(false);
    try {
      const response = await send(true);
      if (brokeBefore) this.#hosts.set(host, true);
      return response;
    } catch (error) {
      // The handshake's alert from a server that has only HTTP/2. Nothing has been sent.
      if (!(error instanceof FetchFault && error.message.endsWith("no application protocol"))) throw error;
      this.#hosts.delete(host);
      return send(false);
    }
  }
}
