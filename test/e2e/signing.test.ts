import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { verify } from "web-bot-auth";
import { verifierFromJWK } from "web-bot-auth/crypto";
import { Workspace } from "../support/creel.ts";
import { type Route, redirect, Sites } from "../support/sites.ts";
import { FAST } from "../support/sources.ts";

test("every request is signed with the key that keygen made, and each route is a page", async () => {
  const [creel, sites] = [new Workspace(), new Sites()];
  onTestFinished(() => Promise.all([creel.close(), sites.close()]).then(() => {}));
  const { key, directory } = await creel.json(["keygen"]);
  expect(statSync(join(creel.dir, key)).mode & 0o777).toBe(0o600);
  const verifier = await verifierFromJWK(JSON.parse(readFileSync(join(creel.dir, directory), "utf8")).keys[0]);
  const answers: Record<string, Route> = {
    "/robots.txt": "",
    "/old": redirect("/app"),
    "/app": '<h1></h1><a href="#/two">next</a><script src="/app.js"></script>',
    "/app.js": {
      headers: { "content-type": "text/javascript" },
      body: 'document.querySelector("h1").append(location.hash)',
    },
  };
  const verified = new Set<string>();
  const guarded: Route = async ({ request: { url = "", method, headers } }) => {
    await verify({ url: site.url + url, method, headers }, verifier);
    verified.add(url);
    return answers[url];
  };
  const site = await sites.of({ "/robots.txt": guarded, "*": guarded });
  const file = creel.source(
    "proven",
    `start: "${site.url}/old#/one", engine: "browser", ${FAST}, handlers: { parse(page, { emit, follow }) {
      emit("view", { url: page.url, name: page.text("h1") });
      follow(page.links());
    } }`,
  );
  const env = { CREEL_SIGNING_KEY: key, CREEL_SIGNATURE_AGENT: "https://crawler.example" };
  expect(await creel.start(["run", file, "--out", "views.json"], env).done).toMatchObject({ status: 0 });
  expect(JSON.parse(readFileSync(join(creel.dir, "views.json"), "utf8")).map(({ data }) => data)).toEqual(
    ["#/one", "#/two"].map((name) => ({ url: `${site.url}/app${name}`, name })),
  );
  expect([...verified]).toEqual(Object.keys(answers));
});
