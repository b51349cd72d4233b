import { lookup, Resolver } from "node:dns/promises";
import { readFile } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { codeOf } from "../../util/errors.ts";

/** Finds a host's addresses. There are none if the name does not exist; it rejects if nobody could tell. */
export interface NameService {
  addressesOf(hostname: string): Promise<string[]>;
  close(): void;
}

const NO_SUCH_NAME = new Set<string | undefined>(["ENOTFOUND", "ENODATA", "EBADNAME", "EINVAL"]);

/** Some name servers never answer for IPv6. RFC 8305 waits this long for the slower family. */
const IPV6_GRACE_MS = 50;

/**
 * Asks the name servers directly where it can. The system's look-up holds a thread for as long as it waits, and
 * libuv gives it only two, so a couple of dead domains would hold up every other. It is left with the names that
 * only it knows: those of the hosts file, search domains and the like.
 */
export class SystemNames implements NameService {
  #listedNames: Promise<Set<string>> | undefined;

  constructor(
    private readonly dns = new Resolver({ timeout: 2000, tries: 3 }),
    private readonly askSystem = (hostname: string) => lookup(hostname, { all: true }),
    private readonly hostsFile = "/etc/hosts",
  ) {}

  async addressesOf(hostname: string): Promise<string[]> {
    this.#listedNames ??= readListedNames(this.hostsFile);
    if (hostname.includes(".") && !(await this.#listedNames).has(hostname)) {
      const addresses = await this.#askNameServers(hostname);
      if (addresses.length > 0) return addresses;
    }
    const found = await this.askSystem(hostname).catch(noneIfNoSuchName);
    return found.map(({ address }) => address);
  }

  close(): void {
    this.dns.cancel();
  }

  async #askNameServers(hostname: string): Promise<string[]> {
    // Where no name server listens, the system may still have other means.
    const orNone = (error: unknown) => (codeOf(error) === "ECONNREFUSED" ? [] : noneIfNoSuchName(error));
    const ipv6 = this.dns.resolve6(hostname).catch(orNone);
    const ipv6IfAny = ipv6.catch(() => []);
    const ipv4 = await this.dns.resolve4(hostname).catch(orNone);
    if (ipv4.length === 0) return ipv6;
    return [...ipv4, ...(await Promise.race([ipv6IfAny, delay(IPV6_GRACE_MS, [])]))];
  }
}

function noneIfNoSuchName(error: unknown): never[] {
  if (NO_SUCH_NAME.has(codeOf(error))) return [];
  throw error;
}

async function readListedNames(hostsFile: string): Promise<Set<string>> {
  const text = await readFile(hostsFile, "utf8").catch(() => "");
  return new Set(text.toLowerCase().replace(/#.*/g, "").split(/\s+/));
}
