import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { LOOPBACK, reservePort } from "./ports.ts";
import type { Service } from "./service.ts";

/** The network between clients and a server, with its faults. */
export interface Relay extends Service {
  /** Where new connections lead. Those that are open stay where they are, as after a change in DNS. */
  target: URL;
  /** Each piece of an answer is passed on this much later. */
  delayMs: number;
  /** While this is set, new connections are silent from the start, and stay so. */
  isBlackHole: boolean;
  /** Breaks the connections that are open. */
  cut(): void;
  /** From now on the open connections drop every byte, and neither end hears that the other has closed. */
  silence(): void;
}

/** Puts a TCP relay in front of a server, so that tests can take it away even where they do not own it. */
export async function startRelay(target: URL, defaultPort: number): Promise<Relay> {
  const { port, release } = await reservePort();
  const sockets = new Set<Socket>();
  const silent = new WeakSet<Socket>();
  const track = (socket: Socket): Socket => {
    sockets.add(socket);
    return socket.on("error", () => {}).once("close", () => sockets.delete(socket));
  };

  function forward(from: Socket, to: Socket, delayMs: () => number): void {
    let [passed, dueAt] = [Promise.resolve(), 0];
    const pass = (act: () => void) => {
      if (silent.has(from)) return;
      dueAt = Math.max(dueAt, performance.now() + delayMs());
      const waitMs = dueAt - performance.now();
      const due = waitMs > 0 ? new Promise((resolve) => setTimeout(resolve, waitMs).unref()) : undefined;
      passed = passed.then(() => due).then(act);
    };
    from
      .on("data", (bytes) => pass(() => to.write(bytes)))
      .on("end", () => pass(() => to.end()))
      .on("close", () => pass(() => to.destroySoon()));
  }

  const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    track(client);
    if (relay.isBlackHole) return void client.resume();
    const { hostname, port } = relay.target;
    const upstream = track(
      connect({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || defaultPort), noDelay: true }),
    );
    forward(client, upstream, () => 0);
    forward(upstream, client, () => relay.delayMs);
  });

  const relay: Relay = {
    url: Object.assign(new URL(target), { host: `${LOOPBACK}:${port}` }).href.replace(/\/$/, ""),
    target,
    delayMs: 0,
    isBlackHole: false,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    silence() {
      for (const socket of sockets) silent.add(socket);
    },
    async start() {
      if (!server.listening) await once(server.listen(port, LOOPBACK), "listening");
    },
    async stop() {
      relay.cut();
      await new Promise((resolve) => server.close(resolve));
    },
    close: () => relay.stop().then(release),
  };
  await relay.start();
  return relay;
}
