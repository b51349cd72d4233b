import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";

/**
 * A client may ask for a second tunnel in the moment before its first is free again, and takes whichever comes sooner.
 * A prompt refusal would win that race, and fail the request.
 */
const REFUSE_AFTER_MS = 1000;

/**
 * A proxy on loopback, for a client that would otherwise resolve and connect by itself. What a CONNECT asks for is
 * ignored: its password picks a socket that Creel has opened through the address guard, and serves once.
 */
export class Relay {
  readonly #waiting = new Map<string, Duplex>();
  readonly #server = createServer((_, response) => response.writeHead(405).end()).unref();
  readonly #listening = once(this.#server.listen(0, "127.0.0.1"), "listening");

  constructor() {
    this.#server.on("connect", ({ headers }, client: Duplex) => {
      const key = headers["proxy-authorization"] ?? "";
      const site = this.#waiting.get(key);
      client.on("error", () => {});
      if (!site) return void setTimeout(() => client.destroy(), REFUSE_AFTER_MS).unref();
      this.#waiting.delete(key);
      client.write("HTTP/1.1 200 Connected\r\n\r\n");
      client.pipe(site).pipe(client);
      client.on("close", () => site.destroy());
      // What the site sent before a clean end is still to be delivered.
      site.on("close", () => site.readableEnded || client.destroy());
    });
  }

  /** Gives the URL of a proxy that leads to this socket. */
  async offer(site: Duplex): Promise<string> {
    const credentials = `creel:${randomUUID()}`;
    const key = `Basic ${btoa(credentials)}`;
    this.#waiting.set(key, site);
    site.on("error", () => {}).on("close", () => this.#waiting.delete(key));
    await this.#listening;
    return `http://${credentials}@127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close();
  }
}
