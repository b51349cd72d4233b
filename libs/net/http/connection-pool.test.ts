import { once } from "node:events";
import net from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { httpClient } from "../testing/client.ts";
import { serve, until } from "../testing/servers.ts";
import { ConnectionPool } from "./connection-pool.ts";

test.each(["http", "https", "h2"])("a connection over %s serves many requests", async (protocol) => {
  const { url, sockets } = await serve(protocol, (_, response) => response.end());
  const { fetch } = httpClient();
  for (let count = 0; count < 20; count++) await fetch(url);
  expect(sockets).toHaveLength(1);
});

test.each(["http", "h2"])("a connection over %s outlasts a pause, but not a long one", async (protocol) => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const server = await serve(protocol, (_, response) => {
    // Without a word on the connection, Node's server would ask for a short life.
    if (protocol === "http") response.setHeader("connection", "keep-alive");
    response.end();
  });
  const { fetch } = httpClient();
  for (const pauseMs of [20_000, 20_000, 31_000]) {
    await fetch(server.url);
    await new Promise((resolve) => setImmediate(resolve));
    vi.advanceTimersByTime(pauseMs);
  }
  vi.useRealTimers();
  expect(server.sockets).toHaveLength(1);
  await until(() => server.openSockets() === 0);
});

test("past its limit the pool closes the connection that has been idle longest, and never a busy one", async () => {
  const { port } = await serve("http", (_, response) => response.end());
  const pool = new ConnectionPool(2);
  onTestFinished(() => pool.close());
  const message = { method: "GET", path: "/", headers: { host: "site.test" } };
  const use = (connection) =>
    new Promise((onEnd, onBreak) => connection.send(message, { onSend: () => true, onHead() {}, onEnd, onBreak }));
  const sockets = {};
  const open = async (key) => {
    sockets[key] = net.connect(port, "127.0.0.1");
    await once(sockets[key], "connect");
    await use(pool.adopt(key, sockets[key]));
  };

  await open("busy");
  pool.take("busy");
  await open("used again");
  await open("unused");
  await use(pool.take("used again"));
  await open("new");
  expect(Object.keys(sockets).filter((key) => sockets[key].destroyed)).toEqual(["unused"]);
  expect(pool.take("unused")).toBeUndefined();
});
