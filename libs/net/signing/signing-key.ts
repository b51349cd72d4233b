/** The Ed25519 key by which a crawler proves its name, and the directory that sites look it up in. */
import { createHash, createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";
import { readFileSync } from "node:fs";
import { messageOf, UsageError } from "../../util/errors.ts";

export const DIRECTORY_PATH = "/.well-known/http-message-signatures-directory";
export const DIRECTORY_TYPE = "application/http-message-signatures-directory+json";

export interface PublicJwk {
  kty: "OKP";
  crv: "Ed25519";
  /** Its thumbprint, by RFC 7638. */
  kid: string;
  x: string;
  use: "sig";
}

/** The parser's own message is dropped, since it may quote the key. */
function parseKey(text: string): KeyObject | null {
  try {
    return createPrivateKey(text.startsWith("{") ? { key: JSON.parse(text), format: "jwk" } : text);
  } catch {
    return null;
  }
}

/** From a file of PEM or JWK. */
export function readSigningKey(file: string): KeyObject {
  let text: string;
  try {
    text = readFileSync(file, "utf8");
  } catch (error) {
    throw new UsageError(`Cannot read the signing key: ${messageOf(error)}. "creel keygen" makes one`);
  }
  const key = parseKey(text.trim());
  if (key?.asymmetricKeyType === "ed25519") return key;
  throw new UsageError(`${file} holds no Ed25519 private key, as unencrypted PEM or JWK. "creel keygen" makes one`);
}

export function publicJwkOf(key: KeyObject): PublicJwk {
  const { x = "" } = createPublicKey(key).export({ format: "jwk" });
  const members = { crv: "Ed25519", kty: "OKP", x } as const;
  return { ...members, kid: createHash("sha256").update(JSON.stringify(members)).digest("base64url"), use: "sig" };
}
