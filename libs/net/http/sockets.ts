import { once } from "node:events";
import { request } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import tls from "node:tls";
import { LRUCache } from "lru-cache";
import { codeOf, messageOf } from "../../util/errors.ts";
import { FetchFault } from "../engine.ts";
import type { Endpoint } from "./message.ts";

/** How long an address has before the next one is tried beside it (RFC 8305). */
const HEAD_START_MS = 250;
const MAX_ADDRESSES_TRIED = 8;
const MAX_TLS_SESSIONS = 5000;

/** For a certificate that came alone and has no known issuer. Browsers fetch what is missing, so the site looks fine. */
const LONE_CERTIFICATE_HINT =
  ". The server probably leaves out an intermediate certificate, which browsers find for themselves. " +
  "Ask the site's owner to send the full chain, or name a file with that chain in NODE_EXTRA_CA_CERTS";

/**
 * Connects to whichever address answers first. Node's own `autoSelectFamily` gives up on each address when its head
 * start is over, and so never reaches a distant server.
 */
export function connectTcp(addresses: readonly string[], port: number, signal: AbortSignal): Promise<Socket> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const waiting = addresses.slice(0, MAX_ADDRESSES_TRIED);
    const trying = new Set<Socket>();
    const timer = setInterval(tryNext, HEAD_START_MS);
    let firstError: Error | undefined;

    function tryNext() {
      const host = waiting.shift();
      if (host === undefined) return;
      const socket = connect({ host, port, noDelay: true });
      trying.add(socket);
      socket.once("connect", () => {
        trying.delete(socket);
        stopTrying();
        resolve(socket);
      });
      // The winner keeps this listener, so that it cannot throw while it changes hands.
      socket.on("error", (error) => {
        if (!trying.delete(socket)) return;
        firstError ??= error;
        tryNext();
        if (trying.size === 0) fail(firstError);
      });
    }
    function stopTrying() {
      clearInterval(timer);
      signal.removeEventListener("abort", onAbort);
      for (const socket of trying) socket.destroy();
      trying.clear();
    }
    function fail(reason: unknown) {
      stopTrying();
      reject(reason);
    }
    function onAbort() {
      fail(signal.reason);
    }

    signal.addEventListener("abort", onAbort);
    tryNext();
  });
}

/** Makes checked TLS connections, and resumes earlier sessions to save most of a handshake's cost. */
export class TlsClient {
  readonly #sessions = new LRUCache<string, Buffer>({ max: MAX_TLS_SESSIONS });
  #context: tls.SecureContext | undefined;

  constructor(private readonly ca: string | undefined) {}

  async secure(plain: Socket, peer: Endpoint, protocols: string[], signal: AbortSignal): Promise<Socket> {
    const { host, hostname } = peer;
    this.#context ??= tls.createSecureContext({ ca: this.ca });
    const socket = tls.connect({
      socket: plain,
      host: hostname,
      servername: isIP(hostname) ? undefined : hostname.replace(/\.$/, ""),
      secureContext: this.#context,
      session: this.#sessions.get(host),
      ALPNProtocols: protocols,
    });
    socket.on("session", (session) => this.#sessions.set(host, session));
    // So that it cannot throw while it changes hands.
    socket.on("error", () => {});
    try {
      await once(socket, "secureConnect", { signal });
      return socket;
    } catch (error) {
      socket.destroy();
      this.#sessions.delete(host);
      if (socket.authorizationError) {
        const hint = codeOf(error) === "UNABLE_TO_VERIFY_LEAF_SIGNATURE" ? LONE_CERTIFICATE_HINT : "";
        throw new FetchFault("certificate", `The certificate of ${host} is not valid: ${messageOf(error)}${hint}`);
      }
      // OpenSSL's full message is a line of its source code's whereabouts.
      throw error instanceof Error && "reason" in error ? new Error(`TLS failed: ${error.reason}`) : error;
    }
  }
}

/** Asks the proxy at the far end of `socket` for a tunnel, and gives the status of its answer. */
export async function requestTunnel(
  socket: Socket,
  { hostname, port }: Endpoint,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<number> {
  const host = `${isIP(hostname) === 6 ? `[${hostname}]` : hostname}:${port}`;
  const asking = request({
    method: "CONNECT",
    path: host,
    headers: { host, connection: "keep-alive", ...headers },
    createConnection: () => socket,
  });
  // Destroying the socket raises an error here after `once` has stopped listening.
  asking.on("error", () => {}).end();
  const [response] = await once(asking, "connect", { signal });
  return response.statusCode;
}
