import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { onOneSide } from "../../support/side.ts";
import { linksTo, pathsOf, redirect } from "../../support/sites.ts";
import { crawlAll, FAST } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

/** No name server is asked about a label this long. */
const NO_SUCH_HOST = `${"x".repeat(70)}.invalid`;

onOneSide("embedded", "control", (side) => {
  const reparse = async (source: string) => side.creel.ended(await side.creel.api(`/sources/${source}/reparse`, {}));
  const dataOf = async (source: string, kind: string) =>
    (await side.creel.records(source, `?kind=${kind}`)).map(({ data }) => data);

  test("onError gets every error of fetching and statuses gets its own, and a reparse gives the same", async () => {
    const dead = await side.sites.of({});
    await dead.close();
    const site = await side.sites.of({
      "/robots.txt": { body: "User-agent: *\nDisallow: /private" },
      "/": linksTo(
        ...["/fine", "/gone", "/broken", "/private", "/to-private", "/loop", "/away", "/image", "/large", "/silent"],
        ...["/blocked", `${dead.url}/dead`, `http://${NO_SUCH_HOST}/dns`],
      ),
      "/fine": "fine",
      "/gone": { status: 404, body: "<h1>Gone</h1>" },
      "/broken": { status: 500 },
      "/to-private": redirect("/private/2"),
      "/loop": redirect("/loop"),
      "/away": redirect("/excluded"),
      "/image": { headers: { "content-type": "image/png" } },
      "/large": "x".repeat(5000),
      "/silent": () => undefined,
      "/blocked": "<h1>Go away</h1>",
      "/file": "file",
      "/moved": redirect("/fine", 301),
      "/teapot": { status: 418, body: "<h1>Tea</h1>" },
    });
    const source = (onError: string) => `start: "${site.url}/", ${FAST}, retries: 0, limits: { maxBytes: 4000 },
      scope: { domains: ["*"], exclude: "*/excluded" }, blocked: (page) => page.text("h1") === "Go away",
      handlers: {
        parse(page, { follow }) {
          for (const url of page.links())
            follow(url, { handler: "page", ${onError} data: { url }, timeoutSeconds: url.endsWith("silent") ? 0.3 : 60 });
          follow("/file", { download: { checksum: "md5:${"0".repeat(32)}" }, ${onError} data: { url: "/file" } });
          follow(["/moved", "/teapot"], { handler: "page", statuses: [301, 418] });
        },
        page: (page, { emit }) => emit("page", { id: new URL(page.url).pathname, status: page.status }),
        broken: (page, { emit, data, error }) => emit("error", {
          id: data.url.split("/").at(-1), ...error, url: page.url, status: page.status, h1: page.status === 404 && page.text("h1") }),
      }`;
    const report = await side.creel.crawl("on-error", source('onError: "broken",'));
    expect(report).toMatchObject({ state: "complete", requests: { discovered: 17, done: 17 }, handled: { robots: 2 } });
    const errors = await dataOf("on-error", "error");
    expect(Object.fromEntries(errors.map(({ id, cause, status }) => [id, `${cause} ${status}`]))).toEqual({
      ...{ gone: "status 404", broken: "status 500", private: "robots 0", "to-private": "robots 0" },
      ...{ loop: "redirect 302", away: "scope 302", image: "type 200", large: "too-large 0", silent: "timeout 0" },
      ...{ blocked: "blocked 200", dead: "unreachable 0", dns: "dns 0", file: "checksum 200" },
    });
    expect(errors).toContainEqual(expect.objectContaining({ id: "gone", reason: "HTTP 404", h1: "Gone" }));
    expect(errors).toContainEqual(expect.objectContaining({ id: "to-private", url: `${site.url}/to-private` }));
    expect(await dataOf("on-error", "page")).toEqual([
      { id: "/fine", status: 200 },
      { id: "/moved", status: 301 },
      { id: "/teapot", status: 418 },
    ]);

    // A handler that is written after the crawl gets its errors too.
    await side.creel.crawl("on-error-later", source(""));
    side.creel.source("on-error-later", source('onError: "broken",'));
    await site.close();
    for (const name of ["on-error", "on-error-later"]) {
      expect(await reparse(name)).toMatchObject({ state: "complete", handled: report.handled });
      expect(await dataOf(name, "error")).toEqual(errors);
    }
  });

  test("a page that a handler got as an error keeps its record unless it is gone, and is missed no more once it is back", async () => {
    const product = (id: string) => `<html><title>${id}</title><h1>${id}</h1></html>`;
    const ids = ["down", "gone", "listed", "notice"];
    const good = Object.fromEntries(ids.map((id) => [`/${id}`, product(id)]));
    const routes = { "/": linksTo(...Object.keys(good)), ...good };
    const site = await side.sites.of(routes);
    const crawl = () => side.creel.crawl("errors-lost");
    side.creel.source(
      "errors-lost",
      `start: "${site.url}/", ${FAST}, retries: 0, handlers: {
        parse: (page, { follow }) => follow(page.links(), { handler: "item", onError: "broken", statuses: 403 }),
        item(page, { emit }) { if (page.status === 200) emit("item", { id: page.text("h1") }); },
        broken: (page, { emit, error }) => emit("error", { id: new URL(page.url).pathname, cause: error.cause }) }`,
    );
    await crawl();
    Object.assign(routes, {
      "/down": ({ response }) => void response.destroy(),
      "/gone": { status: 410 },
      "/listed": { status: 403 },
      "/notice": product("Down for maintenance"),
    });
    for (const removed of [1, 0]) {
      expect(await crawl()).toMatchObject({ state: "complete", records: { removed, unconfirmed: 3 } });
      expect((await dataOf("errors-lost", "item")).map(({ id }) => id)).toEqual(["down", "listed", "notice"]);
      expect((await dataOf("errors-lost", "error")).map(({ cause }) => cause)).toEqual(["broken", "status", "notice"]);
    }
    Object.assign(routes, good);
    expect((await crawl()).records).toMatchObject({ added: 1, removed: 3, unconfirmed: 0 });
  });

  test("maxSeconds caps a run, but not while it is paused, and its reparse", async () => {
    const site = await side.sites.of({ "*": ({ request }) => linksTo(`/${Number(request.url?.slice(1)) + 1}`) });
    side.creel.source("timed", crawlAll(`${site.url}/1`, "politeness: { rate: 5 }, limits: { maxSeconds: 4 }"));
    const started = await side.creel.api("/runs", { source: "timed" });
    await until("a page", () => pathsOf(site).length > 0);
    await side.creel.api(`/runs/${started.run}/pause`, {});
    const beforePause = pathsOf(site).length;
    await sleep(4000);
    await side.creel.api(`/runs/${started.run}/resume`, {});
    const report = await side.creel.ended(started);
    expect(report).toMatchObject({ state: "complete", skipped: { maxSeconds: 1 }, failed: {} });
    expect(report.notes).toContain("This run removes no record, because limits.maxSeconds cut it");
    expect(pathsOf(site).length).toBeGreaterThan(beforePause);
    expect(await reparse("timed")).toMatchObject({ state: "complete", requests: report.requests });
  });
});
