import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { UsageError } from "../util/errors.ts";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

export interface Network {
  base: Address;
  prefixBits: number;
}

const GLOBAL_UNICAST = parseNetwork("2000::/3");

/** IPv6 ranges that lead to the IPv4 address at some byte of their own: mapped, NAT64 and 6to4. */
const IPV4_CARRIERS = [
  { network: parseNetwork("::ffff:0:0/96"), offset: 12 },
  { network: parseNetwork("64:ff9b::/96"), offset: 12 },
  { network: parseNetwork("2002::/16"), offset: 2 },
];

/** Reads the value of CREEL_ALLOW_NETWORKS: CIDRs or single addresses, with commas between them. */
export function parseNetworks(text: string): Network[] {
  const entries = text.replace(/\s*\/\s*/g, "/").split(/[\s,;"']+/);
  return entries.filter(Boolean).map(parseNetwork);
}

/** Whether `address` is public or lies in one of `networks`. What is not an IP address is never allowed. */
export function isAllowed(address: string, networks: readonly Network[]): boolean {
  const parsed = parseAddress(address);
  if (!parsed) return false;
  const unmapped = parsed instanceof ipaddr.IPv6 && parsed.isIPv4MappedAddress() ? parsed.toIPv4Address() : parsed;
  return isPublic(parsed) || networks.some((network) => contains(network, parsed) || contains(network, unmapped));
}

/** False also where `range` is neither an address nor a CIDR range. */
export function isInNetwork(address: string, range: string): boolean {
  const [parsed, network] = [parseAddress(address), readNetwork(range)];
  return parsed !== undefined && network !== undefined && contains(network, parsed);
}

function isPublic(address: Address): boolean {
  const carrier = IPV4_CARRIERS.find(({ network }) => contains(network, address));
  if (carrier) return isPublic(new ipaddr.IPv4(address.toByteArray().slice(carrier.offset, carrier.offset + 4)));
  return address.range() === "unicast" && (address.kind() === "ipv4" || contains(GLOBAL_UNICAST, address));
}

function contains({ base, prefixBits }: Network, address: Address): boolean {
  return address.kind() === base.kind() && address.match(base, prefixBits);
}

function readNetwork(entry: string): Network | undefined {
  const [, address = "", prefix] = /^\[?([^/\]]*)\]?(?:\/(\d+))?$/.exec(entry) ?? [];
  const base = parseAddress(address);
  const addressBits = base?.kind() === "ipv4" ? 32 : 128;
  const prefixBits = Number(prefix ?? addressBits);
  return base && prefixBits <= addressBits ? { base, prefixBits } : undefined;
}

function parseNetwork(entry: string): Network {
  const network = readNetwork(entry);
  if (network) return network;
  throw new UsageError(
    `CREEL_ALLOW_NETWORKS has ${JSON.stringify(entry)}, which is not an IP address or a CIDR range. ` +
      "Write it like 127.0.0.1,10.0.0.0/8,fd00::/8.",
  );
}

function parseAddress(text: string): Address | undefined {
  const family = isIP(text);
  if (family === 0) return undefined;
  if (family === 4) return ipaddr.IPv4.parse(text);
  // ipaddr.js takes "::1.2.3.4" for "::ffff:1.2.3.4", which is another address, so it is given hexadecimal only.
  const { hostname } = new URL(`http://[${text.replace(/%.*/, "")}]`);
  return ipaddr.IPv6.parse(hostname.slice(1, -1));
}
