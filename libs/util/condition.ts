/** Waiters for a condition that the owner changes, and then calls `changed`. */
export class Condition {
  readonly #waiters: (() => void)[] = [];

  async until(holds: () => boolean): Promise<void> {
    while (!holds()) await new Promise<void>((resolve) => this.#waiters.push(resolve));
  }

  changed(): void {
    for (const resolve of this.#waiters.splice(0)) resolve();
  }
}
