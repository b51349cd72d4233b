import type { Socket } from "node:net";
import type { Transport } from "wreq-js";
import type { CustomResponse } from "../../model/fetching-types.ts";
import { messageOf } from "../../util/errors.ts";
import { type Engine, FetchFault, LackError } from "../engine.ts";
import { type ForeignClient, ForeignEngine, type ForeignExchange } from "../foreign-engine.ts";
import type { Route } from "../http/dialer.ts";
import type { ProxyServer } from "../http/proxy-pool.ts";
import type { HttpEngine } from "../http-engine.ts";
import { Relay } from "./relay.ts";

type Wreq = typeof import("wreq-js");

/** Shorter than servers keep a connection, so that a request seldom meets one that is closing. */
const IDLE_MS = 4000;

/** One connection, with one request at a time: closing its socket is the only sure way to stop the client. */
interface Line {
  /** Says which requests may use it. */
  key: string;
  socket: Socket;
  transport: Transport;
}

class WreqClient implements ForeignClient {
  readonly #relay = new Relay();
  readonly #sockets = new Set<Socket>();
  readonly #idle = new Map<string, Set<Line>>();

  constructor(
    private readonly wreq: Wreq,
    private readonly browser: ReturnType<Wreq["getProfiles"]>[number],
    private readonly http: HttpEngine,
  ) {}

  async connect(exchange: ForeignExchange): Promise<() => Promise<CustomResponse>> {
    const { request, target, signal } = exchange;
    const { trusted, proxies } = request;
    const lineBy = async (proxy?: ProxyServer): Promise<Line> => {
      const key = `${trusted} ${target.host} ${proxy?.url}`;
      return this.#take(key) ?? this.#open(key, { target, trusted, proxy }, signal);
    };
    const line = await (proxies.length > 0 ? this.http.proxies.tryEach(proxies, lineBy) : lineBy());
    let isSent = false;
    const leave = (): void => void (isSent ? line.socket.destroy() : this.#rest(line));
    if (signal.aborted) leave();
    signal.addEventListener("abort", leave);
    return () => {
      isSent = true;
      return this.#send(line, exchange).catch((error) => Promise.reject(faultOf(error, target.host)));
    };
  }

  async close(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    this.#relay.close();
  }

  #take(key: string): Line | undefined {
    const line = [...(this.#idle.get(key) ?? [])].find(({ socket }) => socket.readyState === "open");
    if (line) this.#wake(line);
    return line;
  }

  #rest(line: Line): void {
    if (line.socket.destroyed) return;
    line.socket.setTimeout(IDLE_MS);
    this.#idle.set(line.key, (this.#idle.get(line.key) ?? new Set<Line>()).add(line));
  }

  #wake(line: Line): void {
    line.socket.setTimeout(0);
    const lines = this.#idle.get(line.key);
    if (lines?.delete(line) && lines.size === 0) this.#idle.delete(line.key);
  }

  async #open(key: string, route: Route, signal: AbortSignal): Promise<Line> {
    const socket = await this.http.dialer.dialBare(route, signal);
    route.proxy?.worked();
    this.#sockets.add(socket);
    const closed = new Promise((resolve) => socket.on("timeout", () => socket.destroy()).once("close", resolve));
    const transport = await this.wreq.createTransport({
      browser: this.browser,
      proxy: await this.#relay.offer(socket),
    });
    const line = { key, socket, transport };
    void closed.then(() => {
      this.#sockets.delete(socket);
      this.#wake(line);
      return transport.close();
    });
    return line;
  }

  async #send(line: Line, { request, target, message, signal }: ForeignExchange): Promise<CustomResponse> {
    const { host: _, ...written } = message.headers;
    const response = await this.wreq.fetch(`https://${target.host}${message.path}`, {
      transport: line.transport,
      method: message.method,
      body: message.body,
      headers: Object.entries(written).map(([name, bytes]): [string, string] => [
        name,
        Buffer.from(bytes, "latin1").toString(),
      ]),
      // Only the connection is a browser's. The headers, and with them the name that Creel gives, stay its own.
      disableDefaultHeaders: true,
      redirect: "manual",
      compress: false,
      timeout: 2 * request.timeoutMs,
    });
    const reader = response.body?.getReader();
    const cancel = (): void => void reader?.cancel().catch(() => {});
    if (signal.aborted) cancel();
    signal.addEventListener("abort", cancel);
    const isLast = /close/i.test(response.headers.get("connection") ?? "");
    const finish = (): void => void (isLast ? line.socket.destroy() : this.#rest(line));
    async function* chunks(): AsyncGenerator<Uint8Array> {
      for (let next = await reader?.read(); next?.value; next = await reader?.read()) yield next.value;
      finish();
    }
    // Its public headers join repeated cookies beyond telling apart.
    const fields: [string, string][] = Reflect.get(response, "headersInit");
    const setCookies = fields.flatMap(([name, value]) => (name === "set-cookie" ? value : []));
    const headers = { ...Object.fromEntries(response.headers), "set-cookie": setCookies };
    return { status: response.status, headers, body: chunks() };
  }
}

/** The client's own message repeats the URL, which may hold a secret. */
function faultOf(error: unknown, host: string): FetchFault {
  const why = messageOf(error).replace(/^.*https?:\/\/\S+\s*/s, "");
  return new FetchFault(/CERTIFICATE/.test(why) ? "certificate" : "broken", `The exchange with ${host} failed: ${why}`);
}

/** HTTPS with the TLS and HTTP/2 profile of the newest `browser`. Plain HTTP has no such profile, and goes as ever. */
export async function loadTransport(browser: string): Promise<(http: HttpEngine) => Engine> {
  const wreq = await import("wreq-js").catch(() => {
    throw new LackError('"transport" needs a package that is not installed beside Creel: npm install wreq-js@2');
  });
  const newest = wreq
    .getProfiles()
    .filter((profile) => new RegExp(`^${browser}_[\\d.]+$`).test(profile))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .at(-1);
  if (!newest) throw new LackError(`The installed wreq-js has no profile of ${browser}`);
  return (http) => {
    const secure = new ForeignEngine(`http+${browser}`, new WreqClient(wreq, newest, http), http.silenceTimeoutMs);
    return {
      name: secure.name,
      fetch: (request) => (/^https:/i.test(request.url) ? secure : http).fetch(request),
      close: () => secure.close(),
    };
  };
}
