import type { Coordination } from "../context.ts";
import type { Exchange } from "./call.ts";
import { type Handlers, PUBLIC_CALLS, type PublicName } from "./calls.ts";

export function publicHandlers(coordination: Coordination): Handlers<PublicName> {
  const bound = Object.entries(PUBLIC_CALLS).map(([name, { handle }]) => [
    name,
    (input: never, exchange: Exchange) => handle(coordination, input, exchange),
  ]);
  return Object.fromEntries(bound);
}
