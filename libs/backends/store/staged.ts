/** A file or object that is written in full, and that no reader sees until it is committed. */
export interface Staged {
  /** Puts it in place in one step, replacing what was there. */
  commit(): Promise<void>;
  /** Frees its space. Never rejects. */
  abandon(): Promise<void>;
}
