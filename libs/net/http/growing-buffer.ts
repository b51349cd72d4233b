/** Gathers bytes by copying them, since a list of tiny chunks would take a hundred times their size. */
export class GrowingBuffer {
  #space: Buffer;
  #length = 0;

  constructor(expectedBytes = 0) {
    this.#space = Buffer.allocUnsafe(expectedBytes);
  }

  get length(): number {
    return this.#length;
  }

  get bytes(): Buffer {
    return this.#space.subarray(0, this.#length);
  }

  append(chunk: Buffer): void {
    const length = this.#length + chunk.length;
    if (length > this.#space.length) {
      const larger = Buffer.allocUnsafe(Math.max(length, 2 * this.#space.length));
      larger.set(this.bytes);
      this.#space = larger;
    }
    this.#space.set(chunk, this.#length);
    this.#length = length;
  }
}
