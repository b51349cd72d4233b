import { createHmac } from "node:crypto";
import type { Session } from "../ledger/db/ledger.ts";
import { readChangesOf } from "../ledger/records/feed.ts";
import type { Delivery } from "../ledger/runs/deliveries.ts";
import { changedFields, type FeedChange } from "../model/change.ts";
import type { Webhook } from "../model/destinations.ts";
import { hasLiteralHost } from "../model/scope.ts";
import type { Secrets } from "../model/secrets.ts";
import type { Engine } from "../net/engine.ts";
import { environmentProxies } from "../net/environment-proxy.ts";
import type { Backends } from "../pipeline/backends.ts";
import { chatMessage, isHeld, type News } from "../policy/delivery/chat-message.ts";
import { hasFilter, passes } from "../policy/delivery/filter-changes.ts";
import { CREEL_VERSION } from "../util/package.ts";
import { flatten } from "../util/peek.ts";

const TIMEOUT_MS = 10_000;
const MOST_CHANGES = 100;
/** Many servers refuse a body of over 1 MB. */
const MOST_BYTES_OF_CHANGES = 900_000;
const STANDARD_SECRET = /^whsec_([\dA-Za-z+/]+={0,2})$/;

export interface WebhookOptions {
  engine: Engine;
  /** Lets a URL written with `localhost` or an address past the address guard. */
  trustsLiteralHosts: boolean;
}

/** As Standard Webhooks defines it, whose secrets are a prefix and the key in base64. Any other text is itself the key. */
export function signatureOf(secret: string, id: string, timestamp: string, body: string): string {
  const encoded = STANDARD_SECRET.exec(secret.trim())?.[1];
  const key = encoded ? Buffer.from(encoded, "base64") : secret;
  return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
}

async function findChanges(session: Session, { source, release }: Delivery, webhook: Webhook) {
  const changes: FeedChange[] = [];
  if (release === null) return { release, after: null, cursor: null, total: 0, changes };
  const { after, cursor, count, batches } = await readChangesOf(session, source, release);
  let matches = 0;
  for await (const change of flatten(batches)) {
    if (!passes(webhook, change)) continue;
    if (++matches <= MOST_CHANGES) changes.push(change);
    else if (!hasFilter(webhook)) break;
  }
  return { release: String(release), after, cursor, total: hasFilter(webhook) ? matches : count, changes };
}

function watchedFields({ fields, when }: Webhook): string[] | undefined {
  return fields || when ? [...new Set([...(fields ?? []), ...Object.keys(when ?? {})])] : undefined;
}

function carried(changes: FeedChange[], webhook: Webhook): object[] {
  const wanted = webhook.fields && watchedFields(webhook);
  const picked = (data: FeedChange["after"]) =>
    data && Object.fromEntries(Object.entries(data).filter(([field]) => wanted?.includes(field) ?? true));
  let bytes = 0;
  return changes
    .map((whole) => {
      const { change, kind, id, cursor, before, after } = whole;
      if (!webhook.values) return { change, kind, id };
      return { change, kind, id, cursor, fields: changedFields(whole), before: picked(before), after: picked(after) };
    })
    .filter((change) => {
      bytes += Buffer.byteLength(JSON.stringify(change));
      return bytes <= MOST_BYTES_OF_CHANGES;
    });
}

/** Null where the webhook wants to hear nothing of this event. */
async function compose(session: Session, delivery: Delivery, webhook: Webhook) {
  // A call that format 1 queued has its changes in it.
  const told: Pick<News, "event" | "report"> & { changes?: object[] } = JSON.parse(delivery.payload ?? "");
  const found = await findChanges(session, delivery, webhook);
  if (isHeld(told) ? webhook.held === false : hasFilter(webhook) && found.total === 0) return null;
  const { format = "json" } = webhook;
  if (format !== "json") return chatMessage(format, { ...told, ...found }, watchedFields(webhook));
  const changes = told.changes ?? carried(found.changes, webhook);
  return { type: "application/json", body: JSON.stringify({ ...told, ...found, changes }) };
}

export async function callWebhook(
  backends: Backends,
  { engine, trustsLiteralHosts }: WebhookOptions,
  delivery: Delivery,
  { webhook, secrets, signal }: { webhook: Webhook; secrets: Secrets; signal: AbortSignal },
): Promise<"delivered" | "skipped"> {
  const message = await compose(backends.ledger, delivery, webhook);
  if (!message) return "skipped";
  const url = new URL(secrets.revealUrl(webhook.url));
  const timestamp = String(Math.floor(Date.now() / 1000));
  const { status } = await engine.fetch({
    url: url.href,
    method: "POST",
    headers: {
      "content-type": message.type,
      "user-agent": `creel/${CREEL_VERSION}`,
      "webhook-id": delivery.id,
      "webhook-timestamp": timestamp,
      ...(webhook.secret && {
        "webhook-signature": signatureOf(secrets.reveal(webhook.secret), delivery.id, timestamp, message.body),
      }),
    },
    body: message.body,
    proxies: environmentProxies(backends.environmentOf(delivery.source), url),
    trusted: trustsLiteralHosts && hasLiteralHost(url),
    timeoutMs: TIMEOUT_MS,
    signal,
    onSend: () => {},
    onHead: () => ({ keep: "nothing" }),
  });
  if (status >= 300) throw new Error(`it answered HTTP ${status}`);
  return "delivered";
}
