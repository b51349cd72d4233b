import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { pipeline } from "node:stream";
import { IDENTITY } from "./certificates.ts";
import { listen } from "./servers.ts";

interface ProxyOptions {
  secure?: boolean;
  /** `user:password`, without which it answers 407. */
  credentials?: string;
  port?: number;
}

/** A forwarding and tunnelling proxy. Whatever host it is asked for, it goes to that port on 127.0.0.1. */
export async function startProxy({ secure = false, credentials, port }: ProxyOptions = {}) {
  const server = secure ? https.createServer(IDENTITY) : http.createServer();
  /** The request lines, refused ones too. */
  const asked: string[] = [];
  const admits = ({ method, url, headers }: http.IncomingMessage) => {
    asked.push(`${method} ${url}`);
    return !credentials || headers["proxy-authorization"] === `Basic ${Buffer.from(credentials).toString("base64")}`;
  };

  server.on("request", (request: http.IncomingMessage, response: http.ServerResponse) => {
    if (!admits(request)) return void response.writeHead(407).end();
    const { "proxy-authorization": _ours, ...headers } = request.headers;
    const { port, pathname, search } = new URL(request.url ?? "");
    const options = { host: "127.0.0.1", port, path: pathname + search, method: request.method, headers, agent: false };
    const onward = http.request(options, (answer) => {
      const { connection: _theirs, ...passed } = answer.headers;
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, passed), () => {});
    });
    request.pipe(onward).on("error", () => response.headersSent || response.writeHead(502).end());
  });

  server.on("connect", (request: http.IncomingMessage, client: net.Socket) => {
    client.on("error", () => {});
    if (!admits(request)) return void client.end("HTTP/1.1 407 Who are you\r\n\r\n");
    const refuse = () => client.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
    const site = net.connect(Number(request.url?.split(":").at(-1)), "127.0.0.1", () => {
      site.off("error", refuse);
      client.write("HTTP/1.1 200 Connection established\r\n\r\n");
      pipeline(client, site, client, () => {});
    });
    site.on("error", refuse);
  });

  return { ...(await listen(server, secure ? "https" : "http", port)), asked };
}

/** A SOCKS5 proxy (RFC 1928 and 1929). Whatever host it is asked for, it goes to that port on 127.0.0.1. */
export async function startSocksProxy({ credentials }: Pick<ProxyOptions, "credentials"> = {}) {
  /** Each `host:port`. */
  const asked: string[] = [];
  async function greet(client: net.Socket): Promise<unknown> {
    const next = async (): Promise<Buffer> => (await once(client, "data"))[0];
    const method = credentials ? 2 : 0;
    if (!(await next()).subarray(2).includes(method)) return client.end(Buffer.of(5, 255));
    client.write(Buffer.of(5, method));
    if (credentials) {
      const login = await next();
      const nameEnd = 2 + login.readUInt8(1);
      if (`${login.subarray(2, nameEnd)}:${login.subarray(nameEnd + 1)}` !== credentials)
        return client.end(Buffer.of(1, 1));
      client.write(Buffer.of(1, 0));
    }
    const wish = await next();
    const port = wish.readUInt16BE(wish.length - 2);
    asked.push(`${wish[3] === 3 ? wish.subarray(5, -2) : wish.subarray(4, -2).join(".")}:${port}`);
    const reply = (code: number) => Buffer.of(5, code, 0, 1, 0, 0, 0, 0, 0, 0);
    const refuse = () => client.end(reply(5));
    const site = net.connect(port, "127.0.0.1", () => {
      site.off("error", refuse);
      client.write(reply(0));
      pipeline(client, site, client, () => {});
    });
    return site.on("error", refuse);
  }
  const server = net.createServer((client) => void greet(client).catch(() => client.destroy()));
  return { ...(await listen(server, "socks5")), asked };
}
