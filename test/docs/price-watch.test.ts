import { readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, Workspace } from "../support/creel.ts";
import { startPostgres } from "../support/services.ts";
import { Sites } from "../support/sites.ts";
import { until } from "../support/until.ts";

const page = readFileSync(join(ROOT, "docs/price-watch.md"), "utf8");
const blocks = (language: string) =>
  Array.from(page.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms")), ([, code = ""]) => code);

test("the commands of the price watch do what its page says", async () => {
  const [sites, postgres] = [new Sites(), await startPostgres()];
  const messages: string[] = [];
  const shop = await sites.shop({ products: 3 });
  const chat = await sites.of({ "/T0KEN": ({ body }) => ({ status: messages.push(JSON.parse(body).text) && 200 }) });
  const url = new URL(postgres.url);
  url.password ||= "hunter2-hunter2";
  const creel = new Workspace({ PRICES_DB: url.href, CHAT_URL: `${chat.url}/T0KEN`, CREEL_LISTEN: "127.0.0.1:0" });
  const database = new pg.Client(postgres.url);
  await database.connect();
  onTestFinished(async () => {
    await Promise.all([creel.close(), sites.close(), database.end()]);
    await postgres.close();
  });
  creel.write("sources/price-watch.ts", blocks("ts")[0].replace("http://127.0.0.1:4780", shop.url));

  const [product] = shop.products;
  const outputs: string[] = [];
  for (const line of blocks("sh")
    .join("")
    .split("\n")
    .filter((text) => /^(\w+=\S+ )*(creel|psql) /.test(text))) {
    const query = /^psql "\$PRICES_DB" -c "(.*)"$/.exec(line)?.[1];
    const [, variables = "", command = ""] = /^(.*?)creel (.*?)(?: +#.*)?$/.exec(line) ?? [];
    const env = Object.fromEntries(
      variables
        .split(" ")
        .filter(Boolean)
        .map((variable) => variable.split("=")),
    );
    if (query) outputs.push(JSON.stringify((await database.query(query)).rows));
    else if (command === "coordinator") {
      await creel.start([command], env).ready();
      shop.editProduct(product.sku, { price: 0.5 });
    } else {
      const { status, stdout, stderr } = await creel.start(command.split(" "), env).done;
      expect(status, `${line}\n${stderr}`).toBe(0);
      outputs.push(stdout + stderr);
    }
  }

  const [firstRun, firstRows, schedules, secondRun, deliveries, lastRows] = outputs;
  expect(firstRun).toMatch(/sync +secret\(PRICES_DB\): delivered/);
  expect(JSON.parse(firstRows)).toContainEqual({ sku: product.sku, name: product.name, price: product.price });
  expect(schedules).toMatch(/price-watch +0 6 \* \* \*/);
  expect(secondRun).toContain("1 changed");
  expect(deliveries).toMatch(/webhook +secret\(CHAT_URL\) +skipped/);
  expect(JSON.parse(lastRows)[0]).toMatchObject({ sku: product.sku, price: 0.5 });
  await until("the message", () => messages.length > 0);
  expect(messages).toEqual([
    `price-watch: 1 change in run 2\n• ${product.name} (product ${product.sku}): price ${product.price} → 0.5`,
  ]);
  expect(readFileSync(join(creel.dir, "history.csv"), "utf8").trim().split("\n")).toHaveLength(5);
  expect(outputs.join()).not.toMatch(new RegExp(`T0KEN|${url.password}`));
});
