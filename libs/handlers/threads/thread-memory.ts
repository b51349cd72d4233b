import { once } from "node:events";
import { Session } from "node:inspector/promises";
import { getHeapStatistics } from "node:v8";
import { isMainThread, type Worker } from "node:worker_threads";

const MEASURE = "creel.heldBytes";

/** This thread's heap and Buffers. */
export function heldBytes(): number {
  const { used_heap_size: heapBytes, external_memory: bufferBytes } = getHeapStatistics();
  return heapBytes + bufferBytes;
}

/** Lets `heldBytesOf` measure this thread. */
export function allowMeasuring(): void {
  Object.defineProperty(globalThis, Symbol.for(MEASURE), { value: heldBytes });
}

/**
 * Another thread's heap and Buffers, even in the middle of a synchronous loop; 0 while it starts or ends. On Node 20
 * only the inspector can tell: `resourceLimits` leaves out Buffers, and `worker.getHeapStatistics` needs Node 22.16.
 * The session opens no port.
 */
export async function heldBytesOf(worker: Worker): Promise<number> {
  const session = new Session();
  if (isMainThread) session.connect();
  else session.connectToMainThread();
  const over = new AbortController();
  try {
    let sessionId: string | undefined;
    session.on("NodeWorker.attachedToWorker", ({ params }) => {
      if (params.workerInfo.title.startsWith(`[worker ${worker.threadId}]`)) sessionId = params.sessionId;
    });
    await session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
    if (!sessionId) return 0;
    const expression = `globalThis[Symbol.for("${MEASURE}")]?.()`;
    const message = JSON.stringify({ id: 1, method: "Runtime.evaluate", params: { expression } });
    const answer = once(session, "NodeWorker.receivedMessageFromWorker", over);
    const [bytes] = await Promise.all([
      Promise.race([
        answer.then(([{ params }]): number => JSON.parse(params.message).result?.result.value ?? 0),
        once(worker, "exit", over).then(() => 0),
      ]),
      session.post("NodeWorker.sendMessageToWorker", { sessionId, message }),
    ]);
    return bytes;
  } finally {
    over.abort();
    session.disconnect();
  }
}
