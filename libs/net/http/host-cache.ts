import { isIP } from "node:net";
import { LRUCache } from "lru-cache";
import { codeOf, messageOf } from "../../util/errors.ts";
import { FetchFault } from "../engine.ts";
import type { NameService } from "./name-service.ts";

const MAX_NAMES = 10_000;
const ANSWER_TTL_MS = 60_000;
/** Long enough to spare the resolver a burst, and short enough that a retry asks again. */
const FAILURE_TTL_MS = 1000;

/** RFC 6761 reserves these names for loopback, and browsers ask nobody about them. */
export function isLocalhost(hostname: string): boolean {
  return /(?:^|\.)localhost\.?$/.test(hostname);
}

/** Remembers look-ups, those still under way too. */
export class HostCache {
  readonly #answers = new LRUCache<string, Promise<string[]>>({ max: MAX_NAMES, ttl: ANSWER_TTL_MS });

  constructor(
    private readonly names: NameService,
    private readonly timeoutMs: number,
  ) {}

  /** At least one address, or a FetchFault. */
  async addressesOf(hostname: string): Promise<string[]> {
    if (isIP(hostname)) return [hostname];
    if (isLocalhost(hostname)) return ["127.0.0.1", "::1"];
    const known = this.#answers.get(hostname);
    if (known) return known;
    const answer = this.#lookUp(hostname);
    this.#answers.set(hostname, answer);
    answer.catch(() => {
      this.#answers.delete(hostname);
      this.#answers.set(hostname, answer, { ttl: FAILURE_TTL_MS });
    });
    return answer;
  }

  #lookUp(hostname: string): Promise<string[]> {
    return new Promise((resolve, reject) => {
      const giveUp = (why: string) => reject(new FetchFault("connect", `${hostname} could not be looked up: ${why}`));
      const timer = setTimeout(giveUp, this.timeoutMs, `no answer within the limit of ${this.timeoutMs / 1000} s`);
      timer.unref();
      this.names
        .addressesOf(hostname)
        .then((addresses) => {
          if (addresses.length > 0) resolve(addresses);
          else reject(new FetchFault("dns", `The host ${hostname} does not exist`));
        })
        .catch((error) => giveUp(codeOf(error) ?? messageOf(error)))
        .finally(() => clearTimeout(timer));
    });
  }
}
