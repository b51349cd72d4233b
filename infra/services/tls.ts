import { chown, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { IDENTITY } from "../../libs/net/testing/certificates.ts";
import type { Account } from "./daemon.ts";

/** Gives the paths of a server's key and certificate. The certificate is its own authority, which no system trusts. */
export async function writeIdentity(dir: string, owner?: Account): Promise<{ key: string; cert: string }> {
  const [key, cert] = [join(dir, "server.key"), join(dir, "server.crt")];
  await writeFile(cert, IDENTITY.cert);
  await writeFile(key, IDENTITY.key, { mode: 0o600 });
  if (owner) await chown(key, owner.uid, owner.gid);
  return { key, cert };
}
