import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BackupReader } from "../../../libs/control/backup/backup-file.ts";
import { openPostgres } from "../../../libs/ledger/db/postgres.ts";
import { db } from "../../../libs/ledger/db/sql.ts";
import { Workspace } from "../../support/creel.ts";
import { Fleet, TOKEN } from "../../support/fleet.ts";
import { onBothSides } from "../../support/side.ts";
import { linksTo, numbered, pathsOf } from "../../support/sites.ts";
import { crawlAll, FAST } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

const TITLE = `a "quote", a \\ and (😀)`;

onBothSides("backups", (side) => {
  /** A fleet's backup goes to a data directory, where a kill interrupts the first try, and the open run is finished. */
  async function restoreToDirectory(file: string, source: string, run: string, onTestFinished) {
    const laptop = new Workspace();
    onTestFinished(() => laptop.close());
    const store = join(laptop.dir, ".creel/store");
    const killed = laptop.start(["restore", "-"]);
    killed.process.stdin?.write(readFileSync(file).subarray(0, -2048));
    await until("the store to be taken", () => existsSync(join(store, "ledger.json")));
    await killed.kill();

    expect(await laptop.json(["restore", file])).toMatchObject({ missingSegments: 0 });
    expect(JSON.parse(readFileSync(join(store, "ledger.json"), "utf8"))).toEqual({
      ledger: expect.any(String),
      location: "../ledger",
      inherited: false,
    });
    const moved = laptop.write("moved.ts", readFileSync(source));
    rmSync(source);
    expect(await laptop.json(["run", moved, "--out", "pages.json"])).toMatchObject({ run, state: "complete" });
    const pages = JSON.parse(readFileSync(join(laptop.dir, "pages.json"), "utf8"));
    expect(pages.filter(({ data }) => data.title === TITLE)).toHaveLength(6);
  }

  /** A data directory's goes to a fleet's servers, which a cut file leaves empty, and a whole one fills once. */
  async function restoreToServers(file: string, run: string, onTestFinished) {
    const fleet = await Fleet.onServers();
    const ledger = openPostgres(fleet.serviceEnv.CREEL_DATABASE_URL ?? "");
    onTestFinished(() => ledger.close().then(() => fleet.close()));
    const restore = (path: string) => fleet.start(["restore", path], fleet.serviceEnv).done;
    const cut = fleet.write("cut.tar", readFileSync(file).subarray(0, -3000));
    expect(await restore(cut)).toMatchObject({ status: 1, stderr: expect.stringContaining("is cut short") });
    expect(await restore(file)).toMatchObject({ status: 0 });
    expect(await restore(file)).toMatchObject({ status: 1, stderr: expect.stringContaining("is not empty") });
    const open = db.selectFrom("runs").select(["state", "attended"]).where("id", "=", Number(run));
    expect(await ledger.rows(open)).toEqual([{ state: "running", attended: true }]);
  }

  test.sequential("a backup taken during a crawl moves it to the other side", async ({ onTestFinished }) => {
    const { creel } = side;
    let isHeldUp = true;
    const site = await side.sites.of({
      "/": linksTo(...numbered(5), "/last"),
      "/last": () => (isHeldUp ? undefined : `<title>${TITLE}</title>`),
      "*": ({ request }) => `<title>${TITLE}</title>${request.url}`,
    });
    const source = creel.source("moving", crawlAll(`${site.url}/`));
    const { run } = await creel.api("/runs", { source: "moving" });
    await until("all but the last page", async () => (await creel.api(`/runs/${run}`)).requests.done === 6);
    const file = join(creel.dir, "backup.tar");
    expect(await creel.json(["backup", file])).toMatchObject({ missingSegments: 0 });
    expect(readdirSync(creel.dir).filter((name) => name.startsWith("backup"))).toEqual(["backup.tar"]);
    await creel.api(`/runs/${run}/cancel`, {});
    isHeldUp = false;

    if (creel.servers) await restoreToDirectory(file, source, run, onTestFinished);
    else await restoreToServers(file, run, onTestFinished);
    expect(pathsOf(site).filter((path) => path === "/p/1")).toHaveLength(1);
  });

  test.sequential("no segment is deleted from under a backup", async ({ skip }) => {
    const { creel } = side;
    skip(creel.servers !== undefined, "The same statements decide on both sides");
    // More than the sockets hold, so that the backup waits for its reader.
    const site = await side.sites.of({ "/big": { body: randomBytes(24_000_000) } });
    await creel.crawl(
      "doomed",
      `start: [{ url: "${site.url}/big", download: true }], ${FAST}, handlers: { parse() {} }`,
    );
    const send = (method: string, path: string) =>
      fetch(`${creel.env.CREEL_COORDINATOR_URL}/v1${path}`, { method, headers: { authorization: `Bearer ${TOKEN}` } });
    const reader = new BackupReader((await send("POST", "/backup")).body, "The answer");
    await reader.head();
    const entries = reader.entries();
    for await (const _ of (await entries.next()).value.content);

    const forgotten = await (await send("DELETE", "/sources/doomed")).json();
    expect(forgotten).toMatchObject({ segmentsDeleted: 0, notes: [expect.stringContaining("backup is under way")] });
    expect(await reader.finish()).toMatchObject({ missingSegments: 0 });
    expect(reader.bytesRead).toBeGreaterThan(24_000_000);
    await until("the hold to end", async () => (await (await send("POST", "/prune")).json()).notes.length === 0);
  });
});
