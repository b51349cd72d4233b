import { generateKeyPairSync, verify as verifyBytes } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { verify } from "web-bot-auth";
import { signerFromJWK, verifierFromJWK } from "web-bot-auth/crypto";
import { readSettings } from "../../util/settings.ts";
import { RequestSigner } from "./request-signer.ts";
import { publicJwkOf } from "./signing-key.ts";

const folder = mkdtempSync(join(tmpdir(), "creel-test-"));
afterAll(() => rmSync(folder, { recursive: true }));

const { privateKey, publicKey } = generateKeyPairSync("ed25519");
const pem = String(privateKey.export({ type: "pkcs8", format: "pem" }));
const jwk = privateKey.export({ format: "jwk" });

function signerOf(key: string, more = {}) {
  const file = join(folder, "key");
  writeFileSync(file, key);
  return RequestSigner.from(
    readSettings({ CREEL_SIGNING_KEY: file, CREEL_SIGNATURE_AGENT: "https://Bot.example/", ...more }),
  );
}

const sentBy = (signer, url: string, headers = {}) =>
  signer.signing({ fetch: async (request) => request }).fetch({ url, method: "GET", headers });

test.each([
  ["PEM", pem],
  ["PEM saved on Windows", `\ufeff${pem.replaceAll("\n", "\r\n")}`],
  ["JWK", JSON.stringify(jwk)],
])("a key as %s signs one request, and no other", async (_, key) => {
  const sent = await sentBy(signerOf(key), "https://a.test:8443/a%20b?q=1#/route");
  const verifier = await verifierFromJWK(publicJwkOf(privateKey));
  await verify(sent, verifier);
  expect(sent.headers["signature-agent"]).toBe('"https://bot.example"');
  expect(sent.headers["signature-input"]).toContain(`keyid="${(await signerFromJWK(jwk)).keyid}"`);
  for (const other of [{ url: "https://b.test:8443/a%20b" }, { url: "https://a.test:8443/c" }, { method: "POST" }])
    await expect(verify({ ...sent, ...other }, verifier)).rejects.toThrow("invalid signature");
});

test("the dictionary form signs its member, as RFC 9421 has it", async () => {
  const { headers } = await sentBy(signerOf(pem, { CREEL_SIGNATURE_AGENT_FORM: "dictionary" }), "https://a.test/p");
  const base = `"@authority": a.test\n"@method": GET\n"@path": /p\n"signature-agent";key="sig1": "https://bot.example"
"@signature-params": ${headers["signature-input"].replace("sig1=", "")}`;
  expect(headers["signature-agent"]).toBe('sig1="https://bot.example"');
  expect(verifyBytes(null, Buffer.from(base), publicKey, Buffer.from(headers.signature.split(":")[1], "base64"))).toBe(
    true,
  );
});

test("a source's own signature stays", async () => {
  expect((await sentBy(signerOf(pem), "https://a.test/", { signature: "own" })).headers).toEqual({ signature: "own" });
});

test.each([
  [String(publicKey.export({ type: "spki", format: "pem" })), {}, "holds no Ed25519 private key"],
  [pem, { CREEL_SIGNATURE_AGENT: "" }, "set both"],
  [pem, { CREEL_SIGNATURE_AGENT: "http://bot.example" }, "must be an https:// origin"],
  [pem, { CREEL_SIGNING_KEY: pem }, "not the key"],
  [pem, { CREEL_SIGNING_KEY: join(folder, "none") }, "Cannot read the signing key"],
])("bad settings are refused (%#)", (key, more, message) => {
  expect(() => signerOf(key, more)).toThrow(message);
});
