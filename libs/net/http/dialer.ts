import type { Socket } from "node:net";
import { messageOf } from "../../util/errors.ts";
import { isAllowed, type Network } from "../address-guard.ts";
import { FetchFault } from "../engine.ts";
import { type HostCache, isLocalhost } from "./host-cache.ts";
import type { Endpoint } from "./message.ts";
import type { ProxyServer } from "./proxy-pool.ts";
import { connectTcp, requestTunnel, type TlsClient } from "./sockets.ts";
import { requestSocksTunnel } from "./socks.ts";

/** Only requests with the same route may share a connection. */
export interface Route {
  target: Endpoint;
  trusted: boolean;
  proxy: ProxyServer | undefined;
  avoidsHttp2?: boolean;
}

const SITE_PROTOCOLS = ["h2", "http/1.1"];
const HTTP1_ONLY = ["http/1.1"];

/** Opens sockets. Every one passes the address guard here, and goes to the very address that passed. */
export class Dialer {
  constructor(
    private readonly hosts: HostCache,
    private readonly tls: TlsClient,
    private readonly allowNetworks: readonly Network[],
    private readonly timeoutMs: number,
  ) {}

  /** A socket on which the request can be written: to the site, through a tunnel, or to a proxy that forwards. */
  async dial({ target, trusted, proxy, avoidsHttp2 }: Route, signal: AbortSignal): Promise<Socket> {
    const protocols = avoidsHttp2 ? HTTP1_ONLY : SITE_PROTOCOLS;
    if (!proxy) return this.#connect(target, trusted, protocols, signal);
    const host = await this.hostBehind(proxy, target, trusted);
    const socket = await this.#reachProxy(proxy, signal);
    return proxy.forwardsTo(target) ? socket : this.#tunnel(socket, proxy, host, target, protocols, signal);
  }

  /** A socket to the site with no TLS yet, for a client that brings its own. */
  async dialBare({ target, trusted, proxy }: Route, signal: AbortSignal): Promise<Socket> {
    const bare = { ...target, secure: false };
    if (!proxy) return this.#connect(bare, trusted, [], signal);
    const host = await this.hostBehind(proxy, target, trusted);
    return this.#tunnel(await this.#reachProxy(proxy, signal), proxy, host, bare, [], signal);
  }

  /** At least one, or a FetchFault. */
  async allowedAddresses(peer: Endpoint, trusted: boolean): Promise<string[]> {
    const addresses = await this.hosts.addressesOf(peer.hostname);
    const allowed = trusted ? addresses : addresses.filter((address) => isAllowed(address, this.allowNetworks));
    if (allowed.length === 0) throw refusal(peer, addresses);
    return allowed;
  }

  /** The name or address to ask the proxy for, once the site has passed the guard. */
  async hostBehind(proxy: ProxyServer, target: Endpoint, trusted: boolean): Promise<string> {
    if (proxy.protocol === "socks5") return (await this.allowedAddresses(target, trusted))[0] as string;
    // RFC 7686 forbids asking a name server about an onion, which has no address.
    if (!trusted && !/\.onion\.?$/.test(target.hostname)) await this.#guardBehindProxy(target);
    return target.hostname;
  }

  #reachProxy(proxy: ProxyServer, signal: AbortSignal): Promise<Socket> {
    return this.#connect(proxy.endpoint, true, HTTP1_ONLY, signal).catch((error) => {
      signal.throwIfAborted();
      throw proxy.failed(`cannot be reached. ${messageOf(error)}`);
    });
  }

  #connect(peer: Endpoint, trusted: boolean, protocols: string[], signal: AbortSignal): Promise<Socket> {
    return this.#inTime(peer.host, signal, async (inTime) => {
      const socket = await connectTcp(await this.allowedAddresses(peer, trusted), peer.port, inTime);
      return peer.secure ? this.tls.secure(socket, peer, protocols, inTime) : socket;
    });
  }

  /** The proxy picks the address, so all must pass. Those of localhost are one machine, and one is enough. */
  async #guardBehindProxy(target: Endpoint): Promise<void> {
    const addresses = await this.hosts.addressesOf(target.hostname).catch(() => []);
    const refused = addresses.filter((address) => !isAllowed(address, this.allowNetworks));
    if (isLocalhost(target.hostname) && refused.length < addresses.length) return;
    if (refused.length > 0) throw refusal(target, refused);
  }

  /** Short of a refused login, what goes wrong here may be the site's doing, so it does not count against the proxy. */
  #tunnel(
    socket: Socket,
    proxy: ProxyServer,
    host: string,
    target: Endpoint,
    protocols: string[],
    signal: AbortSignal,
  ): Promise<Socket> {
    return this.#inTime(`${target.host} through the proxy ${proxy.endpoint.host}`, signal, async (inTime) => {
      try {
        if (proxy.protocol === "http") {
          const status = await requestTunnel(socket, target, proxy.headers, inTime);
          if (status === 407) throw proxy.refusedCredentials();
          if (status < 200 || status > 299) throw new Error(`it answered ${status}`);
        } else {
          await requestSocksTunnel(socket, proxy, { host, port: target.port }, inTime);
        }
        return target.secure ? await this.tls.secure(socket, target, protocols, inTime) : socket;
      } catch (error) {
        socket.destroy();
        throw error;
      }
    });
  }

  /** Runs `connect` within the time limit, and turns its errors into faults. */
  async #inTime(peer: string, signal: AbortSignal, connect: (inTime: AbortSignal) => Promise<Socket>): Promise<Socket> {
    signal.throwIfAborted();
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), this.timeoutMs).unref();
    signal.addEventListener("abort", () => limit.abort());
    try {
      return await connect(limit.signal);
    } catch (error) {
      if (error instanceof FetchFault) throw error;
      const why = limit.signal.aborted ? `no answer within the limit of ${this.timeoutMs / 1000} s` : messageOf(error);
      throw new FetchFault("connect", `Could not connect to ${peer}: ${why}`);
    } finally {
      clearTimeout(timer);
    }
  }
}

function refusal({ hostname }: Endpoint, [address]: string[]): FetchFault {
  const subject = hostname === address ? address : `${hostname} is at ${address}, which`;
  return new FetchFault(
    "address",
    `${subject} is not a public address. To allow it, add it or its range to CREEL_ALLOW_NETWORKS`,
  );
}
