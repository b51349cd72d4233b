import { Session } from "node:inspector";
import { getHeapStatistics } from "node:v8";
import { isMainThread, type Worker } from "node:worker_threads";

const MEASURE = "creel.heldBytes";
const QUESTION = JSON.stringify({
  id: 1,
  method: "Runtime.evaluate",
  params: { expression: `globalThis[Symbol.for("${MEASURE}")]?.()` },
});

/** This thread's heap and Buffers. */
export function heldBytes(): number {
  const { used_heap_size: heapBytes, external_memory: bufferBytes } = getHeapStatistics();
  return heapBytes + bufferBytes;
}

/** Lets a `MemoryGauge` measure this thread. */
export function allowMeasuring(): void {
  Object.defineProperty(globalThis, Symbol.for(MEASURE), { value: heldBytes });
}

/**
 * Reads another thread's heap and Buffers, even in the middle of a synchronous loop. On Node 20 only the inspector can:
 * `resourceLimits` leaves out Buffers, and `worker.getHeapStatistics` needs Node 22.16. The session opens no port.
 */
export class MemoryGauge {
  static readonly #all = new Set<MemoryGauge>();
  /** One for as long as there are threads, since Node crashes where a session attaches just as a thread ends. */
  static #session: Session | undefined;

  static #connect(): Session {
    const session = new Session();
    if (isMainThread) session.connect();
    else session.connectToMainThread();
    session.on("NodeWorker.attachedToWorker", ({ params: { workerInfo, sessionId } }) => {
      for (const gauge of MemoryGauge.#all) if (workerInfo.title.startsWith(gauge.#title)) gauge.#sessionId = sessionId;
    });
    session.on("NodeWorker.receivedMessageFromWorker", ({ params: { sessionId, message } }) => {
      for (const gauge of MemoryGauge.#all)
        if (gauge.#sessionId === sessionId) gauge.#answer(JSON.parse(message).result?.result.value ?? 0);
    });
    session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
    return session;
  }

  readonly #title: string;
  #sessionId: string | undefined;
  #answer: (bytes: number) => void = () => {};

  /** The worker must be new. */
  constructor(worker: Worker) {
    this.#title = `[worker ${worker.threadId}]`;
    MemoryGauge.#all.add(this);
    MemoryGauge.#session ??= MemoryGauge.#connect();
    worker.once("exit", () => {
      this.#sessionId = undefined;
      this.#answer(0);
      MemoryGauge.#all.delete(this);
      if (MemoryGauge.#all.size > 0) return;
      MemoryGauge.#session?.disconnect();
      MemoryGauge.#session = undefined;
    });
  }

  /** One reading at a time. It is 0 while the thread starts or ends. */
  async read(): Promise<number> {
    const sessionId = this.#sessionId;
    if (sessionId === undefined) return 0;
    return new Promise((resolve) => {
      this.#answer = resolve;
      MemoryGauge.#session?.post("NodeWorker.sendMessageToWorker", { sessionId, message: QUESTION });
    });
  }
}
