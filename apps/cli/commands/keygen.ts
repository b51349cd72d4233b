import { generateKeyPairSync } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { DIRECTORY_PATH, DIRECTORY_TYPE, publicJwkOf, readSigningKey } from "../../../libs/net/signing/signing-key.ts";
import { CreelError, messageOf, UsageError } from "../../../libs/util/errors.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import type { Session } from "../session.ts";
import { print, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

const directorySchema = z.looseObject({ keys: z.array(z.looseObject({ x: z.string().optional() })) });

async function readDirectory(file: string): Promise<z.output<typeof directorySchema>> {
  if (!existsSync(file)) return { keys: [] };
  try {
    return directorySchema.parse(JSON.parse((await readFile(file, "utf8")).trim()));
  } catch {
    throw new UsageError(`${file} exists, and is no key directory. Name another with --directory`);
  }
}

async function write(file: string, text: string | Buffer, options?: { flag: string; mode: number }): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, options);
  } catch (error) {
    throw new CreelError(`Cannot write ${file}: ${messageOf(error)}`);
  }
}

/** A key that exists is kept, and so are the directory's other keys, which sites may still meet. */
export async function keygen(
  _: Session,
  keyFile: string,
  { directory: directoryFile, json }: JsonOption & { directory: string },
): Promise<ExitStatus> {
  if (resolve(keyFile) === resolve(directoryFile)) throw new UsageError("The key and the directory need a file each");
  const directory = await readDirectory(directoryFile);
  const isNew = !existsSync(keyFile);
  if (isNew) {
    const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    await write(keyFile, pem, { flag: "wx", mode: 0o600 });
  }
  const jwk = publicJwkOf(readSigningKey(keyFile));
  if (!directory.keys.some(({ x }) => x === jwk.x)) directory.keys.push({ ...jwk });
  await write(directoryFile, `${JSON.stringify(directory, null, 2)}\n`);

  const lines = [
    `${isNew ? "Wrote" : "Kept"} the private key ${keyFile}, whose id is ${jwk.kid}. Keep it secret.`,
    `Publish ${directoryFile} at https://YOUR-SITE${DIRECTORY_PATH},`,
    `with the content type ${DIRECTORY_TYPE}. Then set, wherever Creel fetches:`,
    `  CREEL_SIGNING_KEY=${resolve(keyFile)}`,
    "  CREEL_SIGNATURE_AGENT=https://YOUR-SITE",
  ];
  await (json ? printJson({ key: keyFile, keyId: jwk.kid, directory: directoryFile }) : print(lines.join("\n")));
  return EXIT.ok;
}
