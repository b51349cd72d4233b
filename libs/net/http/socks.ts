import type { Socket } from "node:net";
import { messageOf } from "../../util/errors.ts";
import { FetchFault } from "../engine.ts";
import { MAX_SOCKS_TEXT_BYTES, type ProxyServer } from "./proxy-pool.ts";

/** Asks the SOCKS5 proxy at the far end of `socket` to connect it to `host`, which is a name or an address. */
export async function requestSocksTunnel(
  socket: Socket,
  proxy: ProxyServer,
  destination: { host: string; port: number },
  signal: AbortSignal,
): Promise<void> {
  if (destination.host.length > MAX_SOCKS_TEXT_BYTES) throw new FetchFault("dns", "The host's name is too long");
  const { SocksClient } = await import("socks");
  signal.throwIfAborted();
  if (socket.destroyed) throw proxy.failed("closed the connection at once");
  const { endpoint, username, password } = proxy;
  const hangUp = (): void => void socket.destroy();
  signal.addEventListener("abort", hangUp);
  try {
    await SocksClient.createConnection({
      command: "connect",
      existing_socket: socket,
      proxy: { type: 5, host: endpoint.hostname, port: endpoint.port, userId: username, password },
      destination,
    });
  } catch (error) {
    signal.throwIfAborted();
    // The library's error carries the password, so only words of its message go on.
    const message = messageOf(error);
    const [, reply] = /rejected connection - (\w+)/.exec(message) ?? [];
    if (reply) throw new Error(`it answered ${reply}`);
    throw proxy.failed(
      /authentication/i.test(message) ? "wants another user name or password" : `does not speak SOCKS5: ${message}`,
    );
  } finally {
    signal.removeEventListener("abort", hangUp);
  }
}
