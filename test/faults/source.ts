export const POLITENESS = { rate: 8, concurrency: 2 };

export interface Poison {
  /** What the handler does on a product that has the poison's name. */
  code: string;
  /** What the page's failure must say. */
  reason: RegExp;
  /** It may take the whole process with it. */
  isFatal?: boolean;
}

export const POISONS = {
  throws: { code: 'throw new Error("no such luck")', reason: /no such luck/ },
  "loops for ever": { code: "for (;;);", reason: /limits\.handlerSeconds/ },
  exits: { code: "process.exit(7)", reason: /process\.exit\(7\)/ },
  "fills its heap": { code: "for (const kept = []; ; ) kept.push(Array(1e5).fill(0.5))", reason: /out of memory/ },
  "fills Buffers": { code: "for (const kept = []; ; ) kept.push(Buffer.alloc(2 ** 23, 1))", reason: /out of memory/ },
  "makes one huge allocation": {
    code: "for (const kept = []; ; ) kept.push(Array(3e7).fill(0.5))",
    reason: /out of memory/,
  },
  "kills its process": { code: 'process.kill(process.pid, "SIGKILL")', reason: /whole process died/, isFatal: true },
} satisfies Record<string, Poison>;

/** The fields of a source that crawls the shop. Its handler takes a while, so that a parser has work in hand. */
export function shopSource(site: string): string {
  const poisons = Object.entries(POISONS).map(([name, { code }]) => `if (name === "${name}") { ${code} }`);
  return `
    start: ["${site}/catalog"],
    politeness: ${JSON.stringify(POLITENESS)},
    limits: { handlerSeconds: 3 },
    expect: { maxFailed: 0.5 },
    records: { product: { key: "sku" } },
    handlers: {
      parse(page, { follow }) {
        follow(page.links(".product a"), { handler: "product" });
        follow(page.links("a[rel=next]"));
      },
      async product(page, { emit }) {
        const name = page.text("h1");
        await new Promise((resolve) => setTimeout(resolve, 50));
        ${poisons.join("\n")}
        emit("product", { sku: page.attr("[data-sku]", "data-sku"), name, price: page.number(".price") });
      },
    },`;
}
