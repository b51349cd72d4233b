import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Identity {
  key: string;
  cert: string;
}

/** A certificate that a client may also be given as its authority. With no `issuer` it is self-signed. */
export function makeIdentity(altNames = "DNS:localhost,DNS:site.test,IP:127.0.0.1", issuer?: Identity): Identity {
  const cwd = mkdtempSync(join(tmpdir(), "creel-certificate-"));
  try {
    const command =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -keyout key -out cert " +
      `-subj /CN=creel-test-${cwd.slice(-6)} -addext subjectAltName=${altNames}`;
    if (issuer) writeFileSync(join(cwd, "issuer"), issuer.cert + issuer.key);
    execFileSync("openssl", `${command}${issuer ? " -CA issuer -CAkey issuer" : ""}`.split(" "), {
      cwd,
      stdio: "pipe",
    });
    return { key: readFileSync(join(cwd, "key"), "utf8"), cert: readFileSync(join(cwd, "cert"), "utf8") };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** What the test servers present, and the engines under test trust. */
export const IDENTITY = makeIdentity();
