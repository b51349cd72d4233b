export class Dropped {
  constructor(readonly reason: string) {}
}

/** Returned by a step to leave a record out on purpose. The report counts it under `reason`. */
export function drop(reason: string): Dropped {
  return new Dropped(reason);
}
