import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net, { type AddressInfo, type Socket } from "node:net";
import { Readable, type Writable } from "node:stream";
import { onTestFinished, vi } from "vitest";
import { IDENTITY } from "./certificates.ts";

export type Protocol = "http" | "https" | "h2";

/** Node gives HTTP/2 handlers objects that stand in for these. */
type Handler = (request: http.IncomingMessage, response: http.ServerResponse) => void;

export interface Listener {
  url: string;
  port: number;
  /** Every connection so far. */
  sockets: Socket[];
  openSockets(): number;
  stop(): void;
}

/** Listens on loopback until the running test ends. */
export async function listen(server: net.Server, scheme = "http", port = 0): Promise<Listener> {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(port, "127.0.0.1"), "listening");
  const stop = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(stop);
  const address = server.address() as AddressInfo;
  return {
    url: `${scheme}://127.0.0.1:${address.port}`,
    port: address.port,
    sockets,
    openSockets: () => sockets.filter((socket) => !socket.destroyed).length,
    stop,
  };
}

export async function serve(protocol: Protocol, handler: Handler, identity = IDENTITY) {
  const server: net.Server = {
    http: () => http.createServer(),
    https: () => https.createServer(identity),
    h2: () => http2.createSecureServer({ ...identity, maxSendHeaderBlockLength: 1 << 20 }),
  }[protocol]();
  const requests: http.IncomingMessage[] = [];
  server.on("request", (request) => requests.push(request)).on("request", handler);
  return { ...(await listen(server, protocol === "http" ? "http" : "https")), requests };
}

/** Answers each request by writing on the socket itself. */
export function serveRaw(answer: string | ((socket: Socket) => void)): Promise<Listener> {
  const respond = typeof answer === "string" ? (socket: Socket) => socket.write(answer, "latin1") : answer;
  return listen(net.createServer({ noDelay: true }, (socket) => socket.on("data", () => respond(socket))));
}

/** An address at which a server of ours has just stopped. */
export async function stoppedServer(): Promise<Listener> {
  const server = await listen(net.createServer());
  server.stop();
  return server;
}

/** Writes `chunk` again and again, as fast as it is taken, until the client leaves or 1 GiB has gone. */
export function flood(response: Writable, chunk: Buffer): void {
  const source = Readable.from(Array(Math.ceil(2 ** 30 / chunk.length)).fill(chunk));
  source.pipe(response).on("close", () => source.destroy());
}

export function drip(response: Writable, text: string, everyMs: number): void {
  const timer = setInterval(() => response.write(text), everyMs);
  response.on("close", () => clearInterval(timer));
}

export async function until(condition: () => boolean): Promise<void> {
  await vi.waitUntil(condition, { timeout: 30_000, interval: 5 });
}
