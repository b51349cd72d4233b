import type { CDPSession, Page } from "playwright-core";
import type { Resource } from "../../model/rendering.ts";
import type { ResponseHead } from "../engine.ts";

export type PageRequestKind = "navigation" | "frame" | "code" | "data" | Resource;

export interface PageRequest {
  kind: PageRequestKind;
  url: URL;
  method: string;
  headers: Record<string, string>;
  body: Buffer | undefined;
}

export interface PageReply extends ResponseHead {
  body: Buffer;
}

/** Null refuses the request, and what it throws ends the page. */
export type Loader = (request: PageRequest) => Promise<PageReply | null>;

/** What is not here is never loaded: prefetches, beacons, reports and event streams. */
const KINDS: Record<string, PageRequestKind> = {
  Document: "frame",
  Script: "code",
  Stylesheet: "code",
  Other: "code",
  XHR: "data",
  Fetch: "data",
  Preflight: "data",
  Image: "images",
  Media: "media",
  Font: "fonts",
};

/** The body is handed over decoded and whole, and is never a download. */
const WITHHELD_HEADER = /^(content-(encoding|length|disposition)|transfer-encoding|connection)$/;

interface Paused {
  requestId: string;
  frameId: string;
  resourceType: string;
  request: { url: string; method: string; headers: Record<string, string>; postDataEntries?: { bytes?: string }[] };
}

/**
 * The browser has no network, and a page gets only what the loader gives it. This speaks the DevTools protocol
 * because Playwright's own routes do not see the hops of a redirect.
 */
export class PageNetwork {
  /** Grows whenever a request begins or ends. */
  activity = 0;
  loading = 0;
  navigating = 0;

  private constructor(
    private readonly session: CDPSession,
    private readonly mainFrame: string,
    private readonly load: Loader,
  ) {}

  static async attach(page: Page, load: Loader, onFault: (error: unknown) => void): Promise<PageNetwork> {
    const session = await page.context().newCDPSession(page);
    const { frameTree } = await session.send("Page.getFrameTree");
    const network = new PageNetwork(session, frameTree.frame.id, load);
    session.on("Fetch.requestPaused", (paused) => void network.#answer(paused).catch(onFault));
    await session.send("Fetch.enable");
    return network;
  }

  #requestOf({ request, resourceType, frameId }: Paused): PageRequest | null {
    const headers = Object.fromEntries(Object.entries(request.headers).map(([name, v]) => [name.toLowerCase(), v]));
    const isIcon = resourceType === "Other" && headers.accept?.startsWith("image/");
    const kind = KINDS[resourceType];
    if (!kind || isIcon || "sec-purpose" in headers || !/^https?:/.test(request.url)) return null;
    const parts = request.postDataEntries?.map(({ bytes = "" }) => Buffer.from(bytes, "base64"));
    return {
      kind: kind === "frame" && frameId === this.mainFrame ? "navigation" : kind,
      url: new URL(request.url),
      method: request.method,
      headers,
      body: parts && Buffer.concat(parts),
    };
  }

  async #answer(paused: Paused): Promise<void> {
    const request = this.#requestOf(paused);
    const counter = request?.kind === "navigation" ? "navigating" : "loading";
    this.activity += 1;
    this[counter] += 1;
    try {
      await this.#reply(paused.requestId, request && (await this.load(request)));
    } finally {
      this.activity += 1;
      this[counter] -= 1;
    }
  }

  /** The page may have given up on the request, or may not take the reply's headers. */
  async #reply(requestId: string, reply: PageReply | null): Promise<void> {
    const refuse = () => this.session.send("Fetch.failRequest", { requestId, errorReason: "Aborted" }).catch(() => {});
    if (!reply) return void (await refuse());
    const responseHeaders = [
      ...Object.entries(reply.headers).flatMap(([name, value]) => (WITHHELD_HEADER.test(name) ? [] : { name, value })),
      ...reply.setCookies.map((value) => ({ name: "set-cookie", value })),
    ];
    const body = reply.body.toString("base64");
    await this.session
      .send("Fetch.fulfillRequest", {
        requestId,
        responseCode: reply.status,
        responsePhrase: "-",
        responseHeaders,
        body,
      })
      .catch(refuse);
  }
}
