/** Web Bot Auth: HTTP message signatures (RFC 9421) by which a site can tell who crawls it. */
import { sign } from "node:crypto";
import type { SignerSync } from "web-bot-auth";
import { UsageError } from "../../util/errors.ts";
import { lazyPackage } from "../../util/lazy-package.ts";
import type { Settings } from "../../util/settings.ts";
import type { Engine, EngineRequest } from "../engine.ts";
import { composeMessage } from "../http/message.ts";
import { publicJwkOf, readSigningKey } from "./signing-key.ts";

const webBotAuth = lazyPackage<typeof import("web-bot-auth")>("web-bot-auth");

const LABEL = "sig1";
const AGENT = "signature-agent";
/** Verifiers refuse a signature from the future, and their clocks may be behind. */
const BACKDATED_MS = 10_000;
const VALID_MS = 120_000;

type SigningSettings = Pick<Settings, "CREEL_SIGNING_KEY" | "CREEL_SIGNATURE_AGENT" | "CREEL_SIGNATURE_AGENT_FORM">;

export class RequestSigner {
  private constructor(
    private readonly signer: SignerSync,
    private readonly agent: string,
    private readonly isDictionary: boolean,
  ) {}

  /** Null where no key is set. */
  static from(settings: SigningSettings): RequestSigner | null {
    const { CREEL_SIGNING_KEY: file, CREEL_SIGNATURE_AGENT: agent, CREEL_SIGNATURE_AGENT_FORM: form } = settings;
    if (!file && !agent) return null;
    if (!file || !agent) throw new UsageError("To sign requests, set both CREEL_SIGNING_KEY and CREEL_SIGNATURE_AGENT");
    const key = readSigningKey(file);
    const signSync = (base: string) => sign(null, Buffer.from(base), key);
    return new RequestSigner(
      { keyid: publicJwkOf(key).kid, alg: "ed25519", signSync },
      `"${agent}"`,
      form === "dictionary",
    );
  }

  /** Signs all that the engine sends, but a request that the source has signed itself. */
  signing(engine: Engine): Engine {
    return {
      name: engine.name,
      close: () => engine.close(),
      fetch: async (request) =>
        engine.fetch(
          "signature" in request.headers
            ? request
            : { ...request, headers: { ...request.headers, ...this.#headersFor(request) } },
        ),
    };
  }

  /** It covers the method and the path, so whoever sees it cannot use it for another page. */
  #headersFor(request: EngineRequest): Record<string, string> {
    const { method, path, headers } = composeMessage(request).message;
    const url = `${request.url.startsWith("https:") ? "https" : "http"}://${headers.host}${path}`;
    const agent = this.isDictionary ? { name: AGENT, parameters: new Map([["key", LABEL]]) } : AGENT;
    const now = Date.now();
    const signed = webBotAuth().signatureHeadersSync({ method, url, headers: { [AGENT]: this.agent } }, this.signer, {
      key: LABEL,
      components: ["@authority", "@method", "@path", agent],
      created: new Date(now - BACKDATED_MS),
      expires: new Date(now + VALID_MS),
    });
    return {
      [AGENT]: this.isDictionary ? `${LABEL}=${this.agent}` : this.agent,
      "signature-input": signed["Signature-Input"],
      signature: signed.Signature,
    };
  }
}
