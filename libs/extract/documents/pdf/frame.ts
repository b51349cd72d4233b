import type { Rectangle } from "../layout/sheet.ts";

/** Two opposite corners in a PDF's own space, whose y goes up: x, y, x, y. */
export type Corners = number[];

/** The page as seen with text of one direction upright, measured from its top left. */
export class Frame {
  readonly width: number;
  readonly height: number;
  readonly #cos: number;
  readonly #sin: number;
  #left = 0;
  #top = 0;

  /** `degrees` go anticlockwise from the x axis. */
  constructor(degrees: number, page: Corners) {
    this.#cos = Math.cos((degrees * Math.PI) / 180);
    this.#sin = Math.sin((degrees * Math.PI) / 180);
    const { left, right, top, bottom } = this.rectangle(page);
    [this.#left, this.#top, this.width, this.height] = [left, top, right - left, bottom - top];
  }

  along(x: number, y: number): number {
    return x * this.#cos + y * this.#sin - this.#left;
  }

  down(x: number, y: number): number {
    return x * this.#sin - y * this.#cos - this.#top;
  }

  rectangle([x0 = 0, y0 = 0, x1 = 0, y1 = 0]: Corners): Rectangle {
    const along = [this.along(x0, y0), this.along(x0, y1), this.along(x1, y0), this.along(x1, y1)];
    const down = [this.down(x0, y0), this.down(x0, y1), this.down(x1, y0), this.down(x1, y1)];
    return { left: Math.min(...along), right: Math.max(...along), top: Math.min(...down), bottom: Math.max(...down) };
  }
}
