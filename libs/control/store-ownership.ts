/** A store belongs to one ledger, which a file in it names. To any other ledger, all its segments would seem unused. */
import pMap from "p-map";
import { z } from "zod";
import { listSegments } from "../backends/store/list-segments.ts";
import type { Store } from "../backends/store/store.ts";
import { ledgerId } from "../ledger/db/identity.ts";
import type { Session } from "../ledger/db/ledger.ts";
import { unknownSegments } from "../ledger/retention/segments.ts";
import { ConflictError, ServiceError } from "../util/errors.ts";

const OWNER_FILE = "ledger.json";
const PARALLEL_DELETES = 8;

const ownerSchema = z.object({
  ledger: z.string(),
  /** Tells the ledger from its copies, which have the same id. */
  location: z.string(),
  /** The store had segments before this ledger owned it. */
  inherited: z.boolean(),
  /** A restore is filling it, for the ledger at `location`. It has finished if that ledger has this id. */
  restoring: z.boolean().optional(),
});

type Owner = z.output<typeof ownerSchema>;
type LedgerAndStore = { ledger: Session; store: Store };

/**
 * `sole`: no other ledger has used the store. `heir`: another may still need the segments that this one does not know.
 * `copy`: a restored backup, or a clone beside the original, which may need any segment.
 */
export type StoreRole = "sole" | "heir" | "copy";

export const COPY_NOTICE =
  'This ledger is a copy of the one that owns the store, so prune deletes no segment. If it has replaced that one, run "creel adopt-store"';

function refusal(cause: string): ConflictError {
  return new ConflictError(
    `${cause}. Use the ledger that wrote it, or give this one a store of its own (CREEL_STORE_URL, or embedded CREEL_DATA_DIR). To take the store over on purpose, run "creel adopt-store"`,
  );
}

async function readOwnerFile(store: Store): Promise<Owner | undefined> {
  const text = await store.readText(OWNER_FILE);
  if (text === undefined) return undefined;
  try {
    return ownerSchema.parse(JSON.parse(text));
  } catch {
    throw refusal(`The store's ${OWNER_FILE} does not say which ledger it belongs to`);
  }
}

/** Undefined where the store has no owner yet. Rejects unless it is this ledger, or one that this is a copy of. */
async function readOwner({ ledger, store }: LedgerAndStore): Promise<Owner | undefined> {
  const owner = await readOwnerFile(store);
  if (!owner || owner.ledger === (await ledgerId(ledger))) return owner;
  if (owner.restoring) throw new ConflictError('A restore into this store has not finished. Run "creel restore" again');
  throw refusal("The store belongs to another ledger");
}

async function writeOwner(store: Store, owner: Owner): Promise<Owner> {
  await store.put(OWNER_FILE, Buffer.from(`${JSON.stringify(owner)}\n`));
  return owner;
}

/** For fetchers and parsers, which leave it to a coordinator to claim a store. */
export async function requireOwnStore(backends: LedgerAndStore): Promise<void> {
  if (!(await readOwner(backends))) {
    throw new ServiceError("The store has not been claimed for this ledger yet. Start a coordinator, or see its log");
  }
}

/** A store that a restore has taken. */
export interface StoreRestore extends Pick<Store, "put"> {
  /** Names the restored ledger as the owner. It is called last before the commit. */
  handOver(): Promise<void>;
  /** Called after the commit. */
  finish(): Promise<void>;
  /** Leaves the store empty. */
  undo(): Promise<void>;
}

/**
 * `ledger` is a transaction that has locked the empty ledger at `location`. The store must be empty too and no other
 * ledger's, unless it has only what an unfinished restore of this ledger left.
 */
export async function beginRestore(
  { ledger, store }: LedgerAndStore,
  location: string,
  mend: string,
): Promise<StoreRestore> {
  const refuse = (cause: string) => new ConflictError(`${cause}. Nothing was restored. ${mend}`);
  const found = await readOwnerFile(store);
  if (found && (found.location !== location || !(found.restoring || found.ledger === (await ledgerId(ledger)))))
    throw refuse(
      found.restoring
        ? "The store has an unfinished restore of another database"
        : "The store belongs to another ledger",
    );
  async function deleteSegments(): Promise<void> {
    for await (const segments of listSegments(store))
      await pMap(segments, ({ name }) => store.delete(name), { concurrency: PARALLEL_DELETES });
  }
  if (found?.restoring) await deleteSegments();
  else if (!(await listSegments(store).next()).done) throw refuse("The store is not empty: it has segments");
  const owner = { ledger: "", location, inherited: false };
  await writeOwner(store, { ...owner, restoring: true });
  return {
    put: (name, content) => store.put(name, content),
    async handOver() {
      owner.ledger = await ledgerId(ledger);
      await writeOwner(store, { ...owner, restoring: true });
    },
    finish: async () => void (await writeOwner(store, owner)),
    undo: () => deleteSegments().then(() => store.delete(OWNER_FILE)),
  };
}

export class StoreOwnership {
  /** Kept, since a refused service asks again several times a second, and a store may be large. */
  #refusedClaim: ConflictError | undefined;

  /** `locate` says where the ledger is. */
  constructor(
    private readonly backends: LedgerAndStore,
    private readonly locate: () => Promise<string>,
  ) {}

  /** Claims a store that has no owner. Rejects with a ConflictError where the store is another ledger's. */
  async role(): Promise<StoreRole> {
    const { restoring, ...owner } = (await readOwner(this.backends)) ?? (await this.#claim());
    // The restore was killed after its commit.
    if (restoring) await writeOwner(this.backends.store, owner);
    const { location, inherited } = owner;
    if (location !== (await this.locate())) return "copy";
    return inherited ? "heir" : "sole";
  }

  /** Makes this ledger the owner, whoever was. Gives false where it already is. */
  async adopt(): Promise<boolean> {
    const role = await this.role().catch((error) => (error instanceof ConflictError ? null : Promise.reject(error)));
    if (role === "sole" || role === "heir") return false;
    await this.#own(true);
    return true;
  }

  /** A store from before owners were recorded goes to the ledger that knows most of its segments. */
  async #claim(): Promise<Owner> {
    if (this.#refusedClaim) throw this.#refusedClaim;
    const { ledger, store } = this.backends;
    await store.check();
    let [total, unknown] = [0, 0];
    for await (const segments of listSegments(store)) {
      total += segments.length;
      unknown += (await unknownSegments(ledger, segments)).length;
    }
    // Another coordinator may have claimed it during the listing, and its fetchers begun to write.
    const claimed = await readOwner(this.backends);
    if (claimed) return claimed;
    if (unknown <= total / 2) return this.#own(total > 0);
    this.#refusedClaim = refusal(
      `The store belongs to another ledger: this one does not know ${unknown} of its ${total} segment(s)`,
    );
    throw this.#refusedClaim;
  }

  async #own(inherited: boolean): Promise<Owner> {
    const { ledger, store } = this.backends;
    return writeOwner(store, { ledger: await ledgerId(ledger), location: await this.locate(), inherited });
  }
}
