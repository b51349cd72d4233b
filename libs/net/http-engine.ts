import type { Socket } from "node:net";
import { ServiceError } from "../util/errors.ts";
import type { Network } from "./address-guard.ts";
import { type Engine, type EngineRequest, type EngineResponse, FetchFault, type ResponseHead } from "./engine.ts";
import { ConnectionPool } from "./http/connection-pool.ts";
import { Dialer, type Route } from "./http/dialer.ts";
import { exchange, type Hooks } from "./http/exchange.ts";
import { HostCache } from "./http/host-cache.ts";
import { Http1Fallback } from "./http/http1-fallback.ts";
import { composeMessage, type Endpoint, type Message } from "./http/message.ts";
import { type NameService, SystemNames } from "./http/name-service.ts";
import { ProxyPool, type ProxyServer } from "./http/proxy-pool.ts";
import { TlsClient } from "./http/sockets.ts";
import { Watchdog } from "./http/watchdog.ts";
import { WatchdogsBySignal } from "./http/watchdogs-by-signal.ts";

export interface HttpEngineOptions {
  /** Non-public ranges that may be fetched. */
  allowNetworks: readonly Network[];
  /** For the look-up, the connection and its TLS handshake together. Default: 10 s. */
  connectTimeoutMs?: number;
  /** For the wait for the head, and for each piece of the body. Default: 30 s. */
  silenceTimeoutMs?: number;
  /** For tests: the only authority to trust, as PEM. Users have NODE_EXTRA_CA_CERTS. */
  ca?: string;
  /** For tests: stands in for DNS. */
  names?: NameService;
}

const MAX_IDLE_CONNECTIONS = 2500;

/** Plain HTTP/1.1 and HTTP/2, direct or through proxies. */
export class HttpEngine implements Engine {
  readonly name = "http";
  /** For other clients, which then pass the same guard. */
  readonly dialer: Dialer;
  readonly proxies = new ProxyPool();
  readonly #connections = new ConnectionPool(MAX_IDLE_CONNECTIONS);
  readonly #fallback = new Http1Fallback();
  readonly #watchdogs = new WatchdogsBySignal();
  readonly #names: NameService;
  readonly silenceTimeoutMs: number;
  #closed: ServiceError | undefined;

  constructor({
    allowNetworks,
    connectTimeoutMs = 10_000,
    silenceTimeoutMs = 30_000,
    ca,
    names = new SystemNames(),
  }: HttpEngineOptions) {
    const hosts = new HostCache(names, connectTimeoutMs);
    this.#names = names;
    this.dialer = new Dialer(hosts, new TlsClient(ca), allowNetworks, connectTimeoutMs);
    this.silenceTimeoutMs = silenceTimeoutMs;
  }

  async fetch(request: EngineRequest): Promise<EngineResponse> {
    const { signal, trusted } = request;
    signal.throwIfAborted();
    if (this.#closed) throw this.#closed;
    const { target, message } = composeMessage(request);
    const watchdog = new Watchdog(target.host, request, this.silenceTimeoutMs);
    this.#watchdogs.add(signal, watchdog);
    try {
      return await this.#fallback.send(target, request.brokeBefore, (avoidsHttp2) => {
        const direct = { target, trusted, proxy: undefined, avoidsHttp2 };
        if (request.proxies.length > 0) return this.#sendByAnyProxy(direct, message, request, watchdog);
        return this.#send(direct, message, request, watchdog);
      });
    } finally {
      watchdog.dismiss();
      this.#watchdogs.delete(signal, watchdog);
    }
  }

  /** Requests under way, and any later ones, reject with a ServiceError: the fault is not their page's. */
  async close(): Promise<void> {
    this.#closed = new ServiceError("The HTTP engine was closed.");
    this.#watchdogs.stopAll(this.#closed);
    this.#connections.close();
    this.#names.close();
  }

  #sendByAnyProxy(
    direct: Route,
    message: Message,
    request: EngineRequest,
    watchdog: Watchdog,
  ): Promise<EngineResponse> {
    const { target } = direct;
    let isSent = false;
    const sendBy = (proxy: ProxyServer): Promise<EngineResponse> => {
      const forwards = proxy.forwardsTo(target);
      const hooks = {
        onSend() {
          isSent = true;
          request.onSend();
          const credential = proxy.headers["proxy-authorization"];
          if (forwards && credential) request.onProxyCredential?.(credential.replace("Basic ", ""));
        },
        onHead(head: ResponseHead) {
          // Inside a tunnel the proxy has no voice, and a 407 is the site's own.
          if (head.status === 407 && forwards) throw proxy.refusedCredentials();
          proxy.worked();
          return request.onHead(head);
        },
      };
      const route = { ...direct, proxy };
      return this.#send(route, forwards ? toForward(message, target, proxy) : message, hooks, watchdog);
    };
    return this.proxies.tryEach(request.proxies, sendBy, () => !isSent);
  }

  async #send(route: Route, message: Message, hooks: Hooks, watchdog: Watchdog): Promise<EngineResponse> {
    const { target, trusted, proxy, avoidsHttp2 } = route;
    const key = `${trusted} ${target.secure} ${avoidsHttp2} ${target.host} ${proxy?.url}`;
    // A kept connection may prove closed before anything is sent. That uses it up, so the loop ends.
    for (let kept = this.#connections.take(key); kept; kept = this.#connections.take(key)) {
      const response = await exchange(kept, message, hooks, watchdog);
      if (response) return response;
    }
    const socket = await this.#dial(route, watchdog);
    const response = await exchange(this.#connections.adopt(key, socket), message, hooks, watchdog);
    if (response) return response;
    if (proxy?.forwardsTo(target)) throw proxy.failed("closed the connection at once");
    throw new FetchFault("connect", `${target.host} closed the connection at once`);
  }

  #dial(route: Route, watchdog: Watchdog): Promise<Socket> {
    return new Promise((resolve, reject) => {
      const dialing = new AbortController();
      watchdog.beginStep((reason) => {
        // Rejects without waiting for the dialer, which may be in a look-up that others share.
        reject(reason);
        dialing.abort(reason);
      });
      this.dialer
        .dial(route, dialing.signal)
        .then((socket) => (dialing.signal.aborted ? socket.destroy() : resolve(socket)), reject);
    });
  }
}

function toForward(message: Message, target: Endpoint, proxy: ProxyServer): Message {
  const headers = { ...message.headers, ...proxy.headers };
  return { ...message, path: `http://${target.host}${message.path}`, headers };
}
