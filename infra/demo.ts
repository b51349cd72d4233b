import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { type Shop, startShop } from "../test/site/shop.ts";
import { isFree } from "./services/ports.ts";

// The same address each time gives the same params, so that a second demo revalidates the first one's pages.
const PREFERRED_PORT = 4780;
const PRODUCTS = 60;
const SHOWN_RECORDS = 3;
const SOURCE = "examples/shop.ts";
const INTERRUPTED = 130;

/** Runs the built command, embedded and direct even where the environment names a fleet or a proxy. */
async function creel(args: string[], stdout: "inherit" | "pipe"): Promise<string> {
  const child = spawn(process.execPath, ["dist/apps/cli/main.js", ...args], {
    stdio: ["inherit", stdout, "inherit"],
    env: { ...process.env, CREEL_COORDINATOR_URL: undefined, no_proxy: "*" },
  });
  process.once("SIGTERM", () => child.kill());
  const [output, [status]] = await Promise.all([child.stdout ? text(child.stdout) : "", once(child, "exit")]);
  if (status !== 0) process.exit(status ?? INTERRUPTED);
  return output;
}

/** Keeps the shop open for the user's own sources, until Ctrl-C. */
async function serve({ url, products, editProduct }: Shop): Promise<never> {
  console.log(`A demo shop with ${PRODUCTS} products is open at ${url}. Enter lowers a price, and Ctrl-C closes it.`);
  let next = 0;
  for await (const _ of createInterface({ input: process.stdin })) {
    const { sku, name, price } = products[next++ % PRODUCTS] as Shop["products"][number];
    console.log(`${name}: ${price} → ${editProduct(sku, { price: Math.round(price * 80) / 100 }).price}`);
  }
  return new Promise(() => {});
}

const shop = await startShop({ products: PRODUCTS, port: (await isFree(PREFERRED_PORT)) ? PREFERRED_PORT : 0 });
if (process.argv.includes("--serve")) await serve(shop);

// Ctrl-C reaches the crawl by itself, and the shop must keep answering until that has stopped.
process.on("SIGINT", () => {});

console.log(`A demo shop with ${PRODUCTS} products is open at ${shop.url} while this runs.\n`);
console.log(`$ npx creel run ${SOURCE} --param site=${shop.url}`);
await creel(["run", SOURCE, "--param", `site=${shop.url}`], "inherit");
await shop.close();

const records = (await creel(["export", "shop"], "pipe")).trimEnd().split("\n");
console.log(`\n${SHOWN_RECORDS} of the ${records.length} records, without their provenance:`);
for (const line of records.slice(0, SHOWN_RECORDS)) console.log(`  ${JSON.stringify(JSON.parse(line).data)}`);
console.log(`
Next:
  npx creel export shop --format csv   every record, for a spreadsheet
  npx creel status shop                the report of this run
  npm start                            crawl again, downloading only what changed
  npm start -- --serve                 keep the shop open, to try your own sources on it
  npx creel forget shop                delete the demo's data, and free the name "shop"

The crawler is ${SOURCE}. To write your own, copy it and change its "name".`);
