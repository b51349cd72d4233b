/** PDFium, the PDF engine of Chromium, as WebAssembly: it has no scripts, files or network. */
import { init, type WrappedPdfiumModule } from "@embedpdf/pdfium";
import { pastLimit, Unreadable } from "../document.ts";
import { readPackageFile } from "../package-file.ts";

/** A compressed stream of a few kilobytes can unpack to gigabytes. */
const MAX_MEMORY_MIB = 512;
/** WebAssembly never gives memory back, so an instance that has grown past this is dropped. */
const MAX_KEPT_MIB = 96;
const MIB = 2 ** 20;
const NUMBERS = [0, 1, 2, 3, 4, 5];

interface Heap {
  HEAPU8: Uint8Array;
  HEAPF32: Float32Array;
  HEAPF64: Float64Array;
}

/** The part of the global that is used here. Node's types leave it out. */
declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<object>;
  Instance: new (module: object, imports: object) => object;
  RuntimeError: ErrorConstructor;
};

type Imports = { env: { emscripten_resize_heap(bytes: number): boolean } };

let compiled: Promise<object> | undefined;
let idle: Pdfium | undefined;

export class Pdfium {
  /** Room for the numbers that a call gives back. */
  readonly out: number;
  /** The same functions without their wrappers, which cost more than most calls do. These take no strings. */
  readonly direct: WrappedPdfiumModule;
  readonly #heap: Heap;

  constructor(readonly api: WrappedPdfiumModule) {
    api.PDFiumExt_Init();
    this.direct = api.pdfium.wasmExports as unknown as WrappedPdfiumModule;
    this.#heap = api.pdfium as unknown as Heap;
    this.out = this.allocate(64);
  }

  /** It is replaced whenever it grows. */
  get memory(): Uint8Array {
    return this.#heap.HEAPU8;
  }

  allocate(bytes: number): number {
    return this.api.pdfium.wasmExports.malloc(bytes);
  }

  free(pointer: number): void {
    this.api.pdfium.wasmExports.free(pointer);
  }

  float(index: number): number {
    return this.#heap.HEAPF32[this.out / 4 + index] ?? 0;
  }

  floats(count: number): number[] {
    return NUMBERS.slice(0, count).map((index) => this.float(index));
  }

  double(index: number): number {
    return this.#heap.HEAPF64[this.out / 8 + index] ?? 0;
  }

  integer(index: number): number {
    return new DataView(this.memory.buffer).getInt32(this.out + 4 * index, true);
  }

  /** The text from a call that fills a buffer, and returns how many bytes it needs. */
  text(fill: (buffer: number, bytes: number) => number, encoding: "utf16le" | "latin1" = "utf16le"): string {
    const bytes = fill(0, 0);
    const buffer = this.allocate(bytes + 2);
    fill(buffer, bytes);
    const text = Buffer.from(this.memory.buffer, buffer, bytes).toString(encoding);
    this.free(buffer);
    return text.replace(/\0$/, "");
  }
}

async function start(): Promise<Pdfium> {
  compiled ??= WebAssembly.compile(readPackageFile("@embedpdf/pdfium/pdfium.wasm"));
  const module = await compiled;
  const api = await init({
    print() {},
    printErr() {},
    instantiateWasm(imports: Imports, receive: (instance: object) => void) {
      const resize = imports.env.emscripten_resize_heap;
      imports.env.emscripten_resize_heap = (bytes) => {
        if (bytes >>> 0 > MAX_MEMORY_MIB * MIB) throw pastLimit("is a PDF that unpacks", MAX_MEMORY_MIB, " MiB");
        return resize(bytes);
      };
      const instance = new WebAssembly.Instance(module, imports);
      // The library is not ready for it until this call has returned.
      queueMicrotask(() => receive(instance));
      return {};
    },
  });
  return new Pdfium(api);
}

/** An instance whose work has failed is dropped with all that it holds, so `work` need not tidy up after an error. */
export async function withPdfium<Result>(work: (pdfium: Pdfium) => Promise<Result>): Promise<Result> {
  const taken = idle;
  idle = undefined;
  const pdfium = taken ?? (await start());
  try {
    const result = await work(pdfium);
    if (pdfium.memory.length <= MAX_KEPT_MIB * MIB) idle = pdfium;
    return result;
  } catch (error) {
    throw error instanceof WebAssembly.RuntimeError ? new Unreadable(`is a damaged PDF (${error.message})`) : error;
  }
}
