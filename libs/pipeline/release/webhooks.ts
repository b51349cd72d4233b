import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  claimDeliveries,
  type Delivery,
  finishDelivery,
  pendingDeliveries,
  postponeDelivery,
} from "../../ledger/runs/deliveries.ts";
import { hasLiteralHost } from "../../model/scope.ts";
import { Secrets } from "../../model/secrets.ts";
import type { Engine } from "../../net/engine.ts";
import { environmentProxies } from "../../net/environment-proxy.ts";
import { messageOf } from "../../util/errors.ts";
import { CREEL_VERSION } from "../../util/package.ts";
import { PeriodicTask } from "../../util/periodic-task.ts";
import type { Backends, Stage } from "../backends.ts";

const POLL_MS = 500;
/** A process that is stopping sees a call through this many attempts, which take about 7 s. */
const ATTEMPTS_BEFORE_STOPPING = 4;
const TIMEOUT_MS = 10_000;
const LEASE_MS = TIMEOUT_MS + 3000;
const LONGEST_WAIT_MS = 3_600_000;
/** About three days, at an hour apart. */
const MAX_ATTEMPTS = 84;

export interface WebhookOptions {
  engine: Engine;
  /** Lets a URL written with `localhost` or an address past the address guard. */
  trustsLiteralHosts: boolean;
}

async function post(
  backends: Backends,
  options: WebhookOptions,
  { id, source, payload, webhook }: Delivery,
  signal: AbortSignal,
): Promise<void> {
  const environment = backends.environmentOf(source);
  const secrets = new Secrets(webhook.secrets, environment);
  const url = new URL(secrets.revealUrl(webhook.url));
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", secrets.reveal(webhook.secret))
    .update(`${id}.${timestamp}.${payload}`)
    .digest("base64");
  const { status } = await options.engine.fetch({
    url: url.href,
    method: "POST",
    headers: {
      "content-type": "application/json",
      "user-agent": `creel/${CREEL_VERSION}`,
      "webhook-id": id,
      "webhook-timestamp": timestamp,
      "webhook-signature": `v1,${signature}`,
    },
    body: payload,
    proxies: environmentProxies(environment, url),
    trusted: options.trustsLiteralHosts && hasLiteralHost(url),
    timeoutMs: TIMEOUT_MS,
    signal,
    onSend: () => {},
    onHead: () => ({ keep: "nothing" }),
  });
  if (status >= 300) throw new Error(`it answered HTTP ${status}`);
}

/** Sends the calls that are due. One is forgotten only after a 2xx, so each arrives at least once. */
async function deliverDue(backends: Backends, options: WebhookOptions, signal: AbortSignal): Promise<void> {
  const { ledger, log } = backends;
  const deliver = async (delivery: Delivery): Promise<void> => {
    const { id, source, attempts } = delivery;
    const fault = await post(backends, options, delivery, signal).then(() => null, messageOf);
    const isLast = attempts >= MAX_ATTEMPTS;
    if (fault)
      log.trouble(`The webhook of ${source} failed, and ${isLast ? "is given up" : "will be tried again"}: ${fault}`);
    if (!fault || isLast) await finishDelivery(ledger, id);
    else await postponeDelivery(ledger, id, Math.min(500 * 2 ** attempts, LONGEST_WAIT_MS), fault);
  };
  await Promise.all((await claimDeliveries(ledger, LEASE_MS)).map(deliver));
}

export class Webhooks implements Stage {
  readonly #task: PeriodicTask;

  constructor(
    private readonly backends: Backends,
    options: WebhookOptions,
  ) {
    this.#task = new PeriodicTask(backends.log, POLL_MS, (signal) => deliverDue(backends, options, signal));
  }

  /** What is left stays in the ledger, for the next process. */
  async stop(graceMs: number): Promise<void> {
    const deadline = performance.now() + graceMs;
    const isBusy = async (): Promise<boolean> =>
      (await pendingDeliveries(this.backends.ledger).catch(() => [])).some(
        ({ attempts }) => attempts < ATTEMPTS_BEFORE_STOPPING,
      );
    while (performance.now() < deadline && (await isBusy())) {
      this.#task.nudge();
      await sleep(50);
    }
    await this.#task.stop();
  }
}
