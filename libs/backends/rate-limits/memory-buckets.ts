import { RULES, toMicroseconds } from "./bucket-rules.ts";
import type { Answer, Backoff, Buckets, RateLimit, Slot, Take } from "./buckets.ts";

const SWEEP_INTERVAL_US = toMicroseconds(60_000);

/** The buckets of an embedded Creel. buckets.lua states the rules, and this follows it step for step. */
export class MemoryBuckets implements Buckets {
  readonly #nowMs: () => number;
  readonly #buckets = new Map<string, Bucket>();
  readonly #heldSlotIds = new Set<string>();
  #nextSweepAt = 0;

  constructor(nowMs = () => performance.timeOrigin + performance.now()) {
    this.#nowMs = nowMs;
  }

  async take(slot: Slot, rateLimit: RateLimit): Promise<Take> {
    const take = this.#update(slot.domain, (bucket) => bucket.take(slot, rateLimit));
    if (take.outcome === "granted" && slot.credit !== "call") this.#heldSlotIds.add(slot.id);
    return take;
  }

  async restore(domain: string, backoff: Backoff, untouched: boolean): Promise<void> {
    this.#update(domain, (bucket) => bucket.restore(backoff, untouched));
  }

  async sent(slot: Slot): Promise<void> {
    this.#update(slot.domain, (bucket) => bucket.sent(slot.id));
  }

  async renew(slots: readonly Slot[]): Promise<void> {
    for (const { domain, id } of slots) {
      if (this.#heldSlotIds.has(id)) this.#update(domain, (bucket) => bucket.lease(id));
    }
  }

  async release(slot: Slot, rateLimit: RateLimit, answer: Answer): Promise<Backoff> {
    this.#heldSlotIds.delete(slot.id);
    return this.#update(slot.domain, (bucket) => bucket.release(slot, rateLimit, answer));
  }

  async check(): Promise<void> {}

  async close(): Promise<void> {}

  #update<Result>(domain: string, change: (bucket: Bucket) => Result): Result {
    const now = Math.round(this.#nowMs() * 1000);
    if (now >= this.#nextSweepAt) this.#sweep(now);
    const bucket = this.#buckets.get(domain) ?? new Bucket();
    this.#buckets.set(domain, bucket);
    bucket.advanceTo(now);
    return change(bucket);
  }

  #sweep(now: number): void {
    this.#nextSweepAt = now + SWEEP_INTERVAL_US;
    for (const [domain, bucket] of this.#buckets) {
      if (bucket.expiresAt <= now) this.#buckets.delete(domain);
    }
  }
}

/** Every time and duration in here is in microseconds. */
class Bucket {
  #now = 0;
  #restored = false;
  #lastRequestAt = 0;
  #owedUntil = 0;
  #pausedUntil = 0;
  #refusals = 0;
  #configuredInterval = 0;
  #backoff = 0;
  #throttle = 0;
  #leastLatency: number | undefined;
  #unsentSlotId: string | undefined;
  /** When each slot's lease ends, soonest first. */
  readonly #leases = new Map<string, number>();

  get expiresAt(): number {
    return Math.max(this.#now, this.#pausedUntil, this.#nextEarnedAt) + RULES.KEEP_IDLE_US;
  }

  get #interval(): number {
    return Math.max(this.#configuredInterval, this.#backoff, this.#throttle);
  }

  get #nextEarnedAt(): number {
    return Math.max(this.#lastRequestAt, this.#owedUntil) + this.#interval;
  }

  advanceTo(now: number): void {
    this.#now = now;
    for (const [id, leaseEnd] of this.#leases) {
      if (leaseEnd > now) break;
      this.#countRequestAt(leaseEnd);
      this.#free(id);
    }
  }

  take({ id, credit }: Slot, rateLimit: RateLimit): Take {
    if (!this.#restored) return { outcome: "missing" };
    this.#configuredInterval = toMicroseconds(rateLimit.intervalMs);
    const interval = this.#interval;
    if (credit === "call") return this.#takeForCall();
    const isExact = interval >= RULES.EXACT_INTERVAL_US;
    const untilToken =
      (credit ? this.#lastRequestAt + interval : this.#nextEarnedAt) -
      (isExact ? 0 : RULES.EXACT_INTERVAL_US) -
      this.#now;
    const poll = Math.min(Math.max(interval / 10, RULES.MIN_POLL_US), RULES.MAX_POLL_US);

    if (this.#pausedUntil > this.#now) return wait("pause", Math.max(this.#pausedUntil - this.#now, untilToken));
    if (this.#leases.size >= rateLimit.concurrency) return wait("slot", Math.max(untilToken, poll));
    if (isExact && this.#unsentSlotId !== undefined) return wait("token", Math.max(untilToken, poll));
    if (untilToken > 0) return wait("token", untilToken);

    if (this.#owedUntil > this.#lastRequestAt) this.#owedUntil = Math.max(this.#now, this.#owedUntil + interval);
    this.#lastRequestAt = Math.max(this.#now, this.#lastRequestAt + interval);
    if (this.#configuredInterval >= RULES.EXACT_INTERVAL_US) this.#unsentSlotId = id;
    this.lease(id);
    return { outcome: "granted" };
  }

  restore({ delayMs, pausedForMs, refusals }: Backoff, untouched: boolean): void {
    if (this.#restored) return;
    this.#restored = true;
    this.#backoff = Math.max(this.#backoff, toMicroseconds(delayMs));
    this.#refusals = Math.max(this.#refusals, refusals);
    if (pausedForMs > 0) this.#pause(toMicroseconds(pausedForMs));
    if (!untouched) this.#countRequestAt(this.#now);
  }

  sent(id: string): void {
    this.#countRequestAt(this.#now);
    if (this.#unsentSlotId === id) this.#unsentSlotId = undefined;
  }

  lease(id: string): void {
    this.#leases.delete(id);
    this.#leases.set(id, this.#now + RULES.SLOT_LEASE_US);
  }

  release({ id, credit }: Slot, rateLimit: RateLimit, answer: Answer): Backoff {
    this.#configuredInterval = toMicroseconds(rateLimit.intervalMs);
    this.#free(id);
    if (answer.kind !== "unused") this.#learn(rateLimit, answer, credit === "call");
    return {
      delayMs: this.#interval > this.#configuredInterval ? this.#interval / 1000 : 0,
      pausedForMs: Math.max(this.#pausedUntil - this.#now, 0) / 1000,
      refusals: this.#refusals,
    };
  }

  #takeForCall(): Take {
    const untilCredit = this.#nextEarnedAt - RULES.MAX_OWED_TOKENS * this.#interval - this.#now;
    if (this.#pausedUntil > this.#now) return wait("pause", this.#pausedUntil - this.#now);
    if (untilCredit > 0) return wait("token", untilCredit);
    this.#owedUntil = Math.max(this.#now, this.#nextEarnedAt);
    return { outcome: "granted" };
  }

  #learn(rateLimit: RateLimit, answer: Exclude<Answer, { kind: "unused" }>, isCall: boolean): void {
    const sentAt = this.#now - toMicroseconds(answer.sentAgoMs);
    if (!isCall) this.#countRequestAt(sentAt);
    if (answer.kind === "silent") return;

    const latency = toMicroseconds(answer.latencyMs);
    const predatesPauseEnd = sentAt < this.#pausedUntil;
    if (answer.kind === "refused") this.#backOff(predatesPauseEnd, answer.retryAfterMs);
    if (answer.kind === "healthy") this.#recover(predatesPauseEnd);
    if (isCall) return;
    this.#adapt(rateLimit, latency, answer.kind === "healthy");

    const lateRead = Math.min(latency - (this.#leastLatency ?? 0), RULES.MAX_LATE_READ_US);
    if (this.#interval >= RULES.EXACT_INTERVAL_US) this.#countRequestAt(sentAt + lateRead);
    this.#leastLatency = Math.min(this.#leastLatency ?? latency, latency);
  }

  #backOff(predatesPauseEnd: boolean, retryAfterMs: number | null): void {
    if (!predatesPauseEnd) {
      const ceiling = Math.max(RULES.MAX_BACKOFF_US, RULES.MAX_BACKOFF_INTERVALS * this.#configuredInterval);
      this.#backoff = Math.max(this.#interval, Math.min(2 * this.#interval, ceiling));
      this.#refusals += 1;
    }
    const ownPause = Math.min(RULES.FIRST_PAUSE_US * 2 ** Math.max(this.#refusals - 1, 0), RULES.MAX_PAUSE_US);
    this.#pause(retryAfterMs === null ? ownPause : toMicroseconds(retryAfterMs));
  }

  #recover(predatesPauseEnd: boolean): void {
    if (!predatesPauseEnd) this.#refusals = 0;
    this.#backoff = this.#ifSlowerThanConfigured(Math.floor(this.#backoff * RULES.RECOVERY_FACTOR));
  }

  #adapt(rateLimit: RateLimit, latency: number, isHealthy: boolean): void {
    const target = Math.ceil(latency / rateLimit.concurrency);
    const mean = Math.floor((Math.max(this.#throttle, this.#configuredInterval) + target) / 2);
    const wanted = rateLimit.adaptive ? Math.min(Math.max(target, mean), RULES.MAX_THROTTLE_US) : 0;
    if (isHealthy || wanted > this.#throttle) this.#throttle = this.#ifSlowerThanConfigured(wanted);
  }

  #ifSlowerThanConfigured(delay: number): number {
    return delay > this.#configuredInterval ? delay : 0;
  }

  #pause(duration: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, this.#now + duration);
  }

  #countRequestAt(time: number): void {
    this.#lastRequestAt = Math.max(this.#lastRequestAt, time);
  }

  #free(id: string): void {
    this.#leases.delete(id);
    if (this.#unsentSlotId === id) this.#unsentSlotId = undefined;
  }
}

function wait(on: "token" | "slot" | "pause", waitUs: number): Take {
  return { outcome: "wait", on, waitMs: Math.ceil(waitUs / 1000) };
}
