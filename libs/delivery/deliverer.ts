/** Makes the deliveries that are due. One ends only once it has succeeded, so each happens at least once. */
import { setTimeout as sleep } from "node:timers/promises";
import {
  claimDeliveries,
  type Delivery,
  endDelivery,
  pendingDeliveries,
  postponeDelivery,
  renewDeliveries,
} from "../ledger/runs/deliveries.ts";
import type { DeliveryType } from "../model/destinations.ts";
import { Secrets } from "../model/secrets.ts";
import type { Backends, Stage } from "../pipeline/backends.ts";
import { messageOf } from "../util/errors.ts";
import { storableText } from "../util/json.ts";
import { PeriodicTask } from "../util/periodic-task.ts";
import { callWebhook, type WebhookOptions } from "./webhook.ts";

const POLL_MS = 500;
const LEASE_MS = 13_000;
/** A process that is stopping sees a delivery through this many attempts, which take about 7 s. */
const ATTEMPTS_BEFORE_STOPPING = 4;
const LONGEST_WAIT_MS = 3_600_000;
const LONGEST_ATTEMPT_MS = 6 * 3_600_000;
/** About three days, at an hour apart. */
const MAX_ATTEMPTS = 84;

/** How many are made at once. Long exports and syncs hold up no webhook. */
const LANES: { types: DeliveryType[]; width: number }[] = [
  { types: ["webhook"], width: 10 },
  { types: ["export", "changes", "sync"], width: 4 },
];

export interface DelivererOptions extends WebhookOptions {
  /** No other process would take over an export or sync, so `stop` waits for those in hand, however long they take. */
  isAlone: boolean;
}

interface Attempt {
  delivery: Delivery;
  abandon: AbortController;
  /** Abandons it when its lease lapses, since another process may then write a newer release to its place. */
  lapse: NodeJS.Timeout | undefined;
  ended: Promise<unknown>;
}

export class Deliverer implements Stage {
  readonly #task: PeriodicTask;
  readonly #inHand = new Set<Attempt>();
  #isClaiming = true;

  constructor(
    private readonly backends: Backends,
    private readonly options: DelivererOptions,
  ) {
    this.#task = new PeriodicTask(backends.log, POLL_MS, () => this.#renew().then(() => this.#claim()));
  }

  /** What is left stays in the ledger, for the next process. */
  async stop(graceMs: number): Promise<void> {
    const deadline = performance.now() + graceMs;
    const isBusy = async (): Promise<boolean> =>
      (await pendingDeliveries(this.backends.ledger).catch(() => [])).some(
        ({ attempts }) => attempts < ATTEMPTS_BEFORE_STOPPING,
      );
    const mustFinish = (): boolean =>
      this.options.isAlone && [...this.#inHand].some(({ delivery }) => delivery.type !== "webhook");
    while (performance.now() < deadline && (await isBusy())) {
      this.#task.nudge();
      await sleep(50);
    }
    this.#isClaiming = false;
    while (mustFinish()) await sleep(50);
    await this.#task.stop();
    for (const { abandon } of this.#inHand) abandon.abort(new Error("the process was stopped"));
    await Promise.all(Array.from(this.#inHand, ({ ended }) => ended));
  }

  async #renew(): Promise<void> {
    const attempts = [...this.#inHand];
    if (attempts.length === 0) return;
    const standing = await renewDeliveries(
      this.backends.ledger,
      attempts.map(({ delivery }) => delivery.claim),
      LEASE_MS,
    );
    for (const { delivery, abandon, lapse } of attempts) {
      if (standing.includes(delivery.claim)) lapse?.refresh();
      else abandon.abort();
    }
  }

  async #claim(): Promise<void> {
    const { ledger, log } = this.backends;
    for (const { types, width } of LANES) {
      const room = width - [...this.#inHand].filter(({ delivery }) => types.includes(delivery.type)).length;
      if (room === 0 || !this.#isClaiming) continue;
      for (const delivery of await claimDeliveries(ledger, types, room, LEASE_MS)) {
        const abandon = new AbortController();
        const timer = setTimeout(() => abandon.abort(new Error("it took too long")), LONGEST_ATTEMPT_MS);
        const giveUp = (): void => abandon.abort(new Error("its lease could not be renewed"));
        const lapse = this.options.isAlone ? undefined : setTimeout(giveUp, LEASE_MS - 2 * POLL_MS).unref();
        const ended = this.#attempt(delivery, abandon.signal)
          .catch((error) => log.trouble(error))
          .finally(() => {
            clearTimeout(timer);
            clearTimeout(lapse);
            this.#inHand.delete(attempt);
            this.#task.nudge();
          });
        const attempt = { delivery, abandon, lapse, ended };
        this.#inHand.add(attempt);
      }
    }
  }

  async #attempt(delivery: Delivery, signal: AbortSignal): Promise<void> {
    const { ledger, log } = this.backends;
    const { source, type, recipient, attempts, destination } = delivery;
    let secrets: Secrets | undefined;
    try {
      secrets = new Secrets(destination.secrets, this.backends.environmentOf(source));
      await endDelivery(ledger, delivery, await this.#make(delivery, secrets, signal), null);
    } catch (error) {
      const fault = storableText(secrets?.conceal(messageOf(error)) ?? messageOf(error));
      const isLast = attempts >= MAX_ATTEMPTS;
      const subject = type === "changes" ? "export of changes" : type;
      log.trouble(
        `The ${subject} of ${source} to ${recipient} failed, and ${isLast ? "is given up" : "will be tried again"}: ${fault}`,
      );
      if (isLast) await endDelivery(ledger, delivery, "failed", fault);
      else await postponeDelivery(ledger, delivery, Math.min(500 * 2 ** attempts, LONGEST_WAIT_MS), fault);
    }
  }

  async #make(delivery: Delivery, secrets: Secrets, signal: AbortSignal): Promise<"delivered" | "skipped"> {
    const { source, release, destination } = delivery;
    if ("url" in destination)
      return callWebhook(this.backends, this.options, delivery, { webhook: destination, secrets, signal });
    if (release === null) return "skipped";
    const { makeTransfer } = await import("./transfer.ts");
    await makeTransfer(this.backends, { source, release }, { transfer: destination, secrets, signal });
    return "delivered";
  }
}
