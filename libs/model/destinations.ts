/** Where a source's releases go. Secrets are markers here, and `secrets` names them. */
import type { Change } from "./change.ts";
import { secretsIn } from "./secrets.ts";
import type { Use } from "./usage.ts";

/** By at least an amount, or a share of the earlier value such as `"10%"`. `true` is by any amount. */
export type Movement = true | number | `${number}%`;

/** All its parts must hold. `below`, `above` and `is` are about the new value. */
export interface FieldCondition {
  fell?: Movement;
  rose?: Movement;
  below?: number;
  above?: number;
  is?: string | number | boolean | null;
}

export interface ChangeFilter {
  /** Only records of these kinds. */
  kinds?: string[];
  /** Only records that were added, changed or removed, as listed. */
  changes?: Change["change"][];
  /** Only changes to one of these fields. */
  fields?: string[];
  /** Only changes to one of these fields, after which each of them meets its condition. */
  when?: Record<string, FieldCondition>;
}

export const WEBHOOK_FORMATS = ["json", "slack", "discord", "text"] as const;

export interface Webhook extends ChangeFilter {
  url: string;
  /** Signs each call. A message for a chat channel needs none. */
  secret?: string;
  /** `"slack"`, `"discord"` and `"text"` send a message for people. Default: `"json"`. */
  format?: (typeof WEBHOOK_FORMATS)[number];
  /** Each change carries its values `before` and `after`. Default: false. */
  values?: boolean;
  /** It is called when a run is held, whatever its filters. Default: true. */
  held?: boolean;
}

export interface FileOptions {
  kind?: string;
  /** Default: as the file's name says, or `"jsonl"`. */
  format?: string;
  gzip?: boolean;
  /** Numbered files of this many records. */
  batch?: number;
}

export type Transfer<Path = string> =
  | ({
      /** A file or `s3://bucket/key` for the dataset. `{release}` and `{run}` in it are filled in. */ export: Path;
      /** Leaves out the records whose site reserves any of these uses. */
      omitReserved?: Use[];
    } & FileOptions)
  | ({
      /** A file or `s3://bucket/key` for the release's changes. It must have `{release}` in it. */ changes: Path;
    } & FileOptions)
  | { /** A `postgres://` URL or a SQLite file. */ sync: Path /** Goes before each table's name. */; prefix?: string };

export type Sealed<Destination> = Destination & { secrets: string[] };

export const DELIVERY_TYPES = ["webhook", "export", "changes", "sync"] as const;

export type DeliveryType = (typeof DELIVERY_TYPES)[number];

export const DELIVERY_STATES = ["pending", "delivered", "skipped", "superseded", "failed"] as const;

export type DeliveryState = (typeof DELIVERY_STATES)[number];

export const PLACEHOLDER = /\{(release|run)\}/g;

export function targetOf(transfer: Transfer): { type: DeliveryType; address: string } {
  if ("sync" in transfer) return { type: "sync", address: transfer.sync };
  return "export" in transfer
    ? { type: "export", address: transfer.export }
    : { type: "changes", address: transfer.changes };
}

/** An address as anyone may see it. The path of a webhook's URL is often its password. */
export function recipientOf(address: string): string {
  const url = /^(https?|postgres(ql)?):/i.test(address) ? URL.parse(address) : undefined;
  if (url === null)
    return secretsIn(address)
      .map((name) => `secret(${name})`)
      .join(" ");
  const shown = url ? url.host + (url.protocol.startsWith("http") ? "" : url.pathname) : address;
  return shown.replace(/\*secret\.(\w+)\*/g, "secret($1)");
}
