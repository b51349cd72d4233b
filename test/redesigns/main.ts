/** Measures `creel repair`: `npm run redesigns -- [FIRST_SEED] [COUNT]`. */
import { mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ThreadPool } from "../../libs/handlers/threads/thread-pool.ts";
import { SOURCE } from "./shop.ts";
import { trial } from "./trial.ts";

const [first = 9000, count = 60] = process.argv.slice(2).map(Number);
const folder = await realpath(await mkdtemp(join(tmpdir(), "creel-redesigns-")));
const file = join(folder, "shop.ts");
await writeFile(file, SOURCE);
const threadPool = new ThreadPool({ threads: 1, memoryMb: 512, onOutput: console.error });

const totals = {
  redesigns: count,
  whollyRight: 0,
  withWrongValues: 0,
  brokenSelectors: 0,
  goneFields: 0,
  goneLeftEmpty: 0,
};
for (let seed = first; seed < first + count; seed++) {
  const { gone, repairs, wrong, missed } = await trial(threadPool, file, seed);
  totals.brokenSelectors += repairs.length;
  totals.withWrongValues += Number(wrong.length > 0);
  totals.goneFields += Number(gone !== undefined);
  totals.goneLeftEmpty += Number(gone !== undefined && !wrong.includes(gone));
  totals.whollyRight += Number(wrong.length + missed.length === 0);
  console.log(`seed ${seed}: ${repairs.length} broken, wrong [${wrong}], missed [${missed}], gone [${gone ?? ""}]`);
}
console.table(totals);
await threadPool.close();
await rm(folder, { recursive: true });
