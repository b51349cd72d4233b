import type { Box } from "./outline.ts";

/** A long base makes every short link long, so the addresses of one page share a budget. */
const MAX_TOTAL_LENGTH = 20_000_000;

/** What Markdown keeps. Each is kept unless it is false. */
export interface Keeping {
  links?: boolean | undefined;
  images?: boolean | undefined;
}

/** Gives the addresses that may go into Markdown: absolute, and of a scheme that runs nothing. */
export class Addresses {
  readonly #resolve: (href: string) => string | null;
  readonly #keeping: Keeping;
  #budget = MAX_TOTAL_LENGTH;

  constructor(resolve: (href: string) => string | null, keeping: Keeping) {
    this.#resolve = resolve;
    this.#keeping = keeping;
  }

  ofLink({ attribs }: Box): string | undefined {
    if (this.#keeping.links === false) return undefined;
    return this.#absolute(attribs.href, /^(?:https?|ftp|mailto|tel):/);
  }

  /** Pages that load images late keep a placeholder in `src`. An image of one pixel only counts visits. */
  ofImage({ attribs }: Box): string | undefined {
    if (this.#keeping.images === false || attribs.width === "1" || attribs.width === "0") return undefined;
    const firstOfSet = (attribs["data-srcset"] ?? attribs.srcset)?.match(/[^\s,]\S*[^\s,]/)?.[0];
    for (const written of [attribs["data-src"], attribs["data-lazy-src"], attribs.src, firstOfSet]) {
      const url = this.#absolute(written || undefined, /^https?:/);
      if (url) return url;
    }
    return undefined;
  }

  /** Counts one more use of an address, and says whether it may be written. */
  spend(url: string): boolean {
    this.#budget -= url.length;
    return this.#budget > 0;
  }

  #absolute(href: string | undefined, schemes: RegExp): string | undefined {
    const url = href === undefined || this.#budget <= 0 ? null : this.#resolve(href);
    return url && this.spend(url) && schemes.test(url) ? url : undefined;
  }
}
