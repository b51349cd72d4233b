/** How much of a source's history is kept. With both, what either keeps stays. With neither, everything does. */
export interface Retention {
  /** The newest runs of each set of params, and the source's newest releases. Params used only once count as one set. */
  runs?: number | undefined;
  /** The runs that ended, and the releases that were made, within this many days. */
  days?: number | undefined;
}
