import DataLoader from "dataloader";
import type { Session } from "./ledger.ts";

/** The keys that are asked for in one tick share one statement, as a claim's hundreds of sites do. Nothing is cached. */
export function batched<Key, Value>(
  read: (session: Session, keys: readonly Key[]) => Promise<Value[]>,
): (session: Session, key: Key) => Promise<Value> {
  const loaders = new WeakMap<Session, DataLoader<Key, Value>>();
  return (session, key) => {
    const loader = loaders.get(session) ?? new DataLoader((keys) => read(session, keys), { cache: false });
    loaders.set(session, loader);
    return loader.load(key);
  };
}
