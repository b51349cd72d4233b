// Usage: npx tsx test/formats/make.ts
// Keeps a data directory of today's format, for every later Creel to open. Run it once for each released format.
import { join } from "node:path";
import { create } from "tar/create";
import { FORMAT_VERSION } from "../../libs/ledger/db/migrate.ts";
import { startShop } from "../site/shop.ts";
import { ROOT, Workspace } from "../support/creel.ts";

const creel = new Workspace();
const shop = await startShop({ products: 5 });
const crawl = (status: number) =>
  creel.json(["run", join(ROOT, "examples/shop.ts"), "--param", `site=${shop.url}`], status);
await crawl(0);
shop.editProduct("A-2", { price: 1.25 });
await crawl(0);
shop.addFault({ kind: "challenge", on: "/products/A-3" });
await crawl(3);

const expected = {
  records: await creel.lines(["export", "shop"]),
  changes: await creel.lines(["changes", "shop"]),
  failures: await creel.lines(["failures", "shop"]),
  runs: (await creel.lines(["runs", "shop"])).map(({ run, state, requests, records }) => ({
    run,
    state,
    requests,
    records,
  })),
};
creel.write("expected.json", JSON.stringify(expected));
const file = join(import.meta.dirname, `format-${FORMAT_VERSION}.tgz`);
await create({ file, cwd: creel.dir, gzip: true, portable: true }, [".creel/ledger", ".creel/store", "expected.json"]);
await Promise.all([shop.close(), creel.close()]);
