/** The proxy that the usual environment variables name for a URL. */
import { isIP } from "node:net";
import type { Environment } from "../model/secrets.ts";
import { isInNetwork } from "./address-guard.ts";

/** The lower-case spelling goes first, and an empty variable counts as unset. */
function read(environment: Environment, name: string): string | undefined {
  return environment[name]?.trim() || environment[name.toUpperCase()]?.trim() || undefined;
}

/** An entry of `no_proxy` is a domain with its subdomains, an address or a CIDR range, each with or without a port. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === "*") return true;
  const [, name = entry, onlyPort = port] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (onlyPort !== port) return false;
  if (isIP(host)) return isInNetwork(host, name);
  const domain = URL.parse(`http://${name.replace(/^\*?\.|\.$/g, "")}`)?.hostname;
  return domain !== undefined && `.${host}`.endsWith(`.${domain}`);
}

/** One proxy, or none. */
export function environmentProxies(environment: Environment, url: URL): string[] {
  const isSecure = url.protocol === "https:";
  const proxy = read(environment, isSecure ? "https_proxy" : "http_proxy") ?? read(environment, "all_proxy");
  if (!proxy) return [];
  const host = url.hostname.replace(/^\[|\]$|\.$/g, "");
  const port = url.port || (isSecure ? "443" : "80");
  const exempt = read(environment, "no_proxy")?.split(/[\s,;]+/) ?? [];
  if (exempt.some((entry) => covers(entry, host, port))) return [];
  return [proxy.includes("://") ? proxy : `http://${proxy}`];
}
