/** How work that has limits of its own, such as OCR, tells whoever times a handler that it needs longer. */

let grant: ((seconds: number) => void) | undefined;

export function onTimeRequest(listener: (seconds: number) => void): void {
  grant = listener;
}

/** Requests made for one page do not add up: the largest counts. So a handler that loops is still stopped. */
export function requestTime(seconds: number): void {
  grant?.(Math.ceil(seconds));
}
