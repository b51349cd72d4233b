import { expect, onTestFinished, test } from "vitest";
import { startProxy, startSocksProxy } from "../../libs/net/testing/proxy.ts";
import { stoppedServer } from "../../libs/net/testing/servers.ts";
import { Workspace } from "../support/creel.ts";
import { linksTo, Sites } from "../support/sites.ts";
import { FAST } from "../support/sources.ts";

test("a request takes its own, else the environment's, in the browser too, and no password is shown", async () => {
  const [office, socks, dead] = await Promise.all([
    startProxy({ credentials: "me:office-password" }),
    startSocksProxy({ credentials: "me:socks-password" }),
    stoppedServer(),
  ]);
  const sites = new Sites();
  const creel = new Workspace({
    HTTP_PROXY: `me:office-password@127.0.0.1:${office.port}`,
    no_proxy: "127.0.1.0/24",
    SOCKS_PASSWORD: "socks-password",
    CREEL_ALLOW_NETWORKS: "127.0.0.1,127.0.1.0/24",
  });
  onTestFinished(() => Promise.all([sites.close(), creel.close()]));
  // The test's proxies lead to 127.0.0.1, whatever they are asked for.
  const site = await sites.of(
    {
      "/": linksTo(),
      "/app": `<script src="/app.js"></script>`,
      "/app.js": { headers: { "content-type": "text/javascript" }, body: 'document.title = "rendered"' },
      "*": `<title>${btoa("me:office-password")} socks-password</title>`,
    },
    "127.0.0.1",
  );
  const { port } = new URL(site.url);
  const [exempt, refused] = await Promise.all([sites.of({ "*": "direct" }), sites.of({}, "127.0.2.1")]);
  const onion = `http://shop.onion:${port}`;
  creel.source(
    "proxied",
    `start: "${site.url}/", ${FAST}, retries: 0, scope: { domains: ["*"] }, handlers: {
      parse(page, { follow }) {
        const proxy = "socks5h://me:" + secret("SOCKS_PASSWORD") + "@127.0.0.1:${socks.port}";
        const options = { handler: "page", onError: "page" };
        follow(["/echo", "${exempt.url}/exempt", "${refused.url}/refused"], options);
        follow("/direct", { ...options, proxy: false });
        follow("${onion}/dead", { ...options, proxy: "${dead.url}", priority: 1 });
        follow("${onion}/app", { ...options, proxy, engine: "browser" });
        follow("${onion}/*secret.SOCKS_PASSWORD*", { ...options, proxy });
      },
      page: (page, { emit, error }) => emit("page", { id: new URL(page.url).pathname, got: error?.cause ?? page.text("title") }) }`,
  );
  expect(await creel.json(["run", "sources/proxied.ts"])).toMatchObject({ state: "complete" });
  const { stdout } = await creel.run("export", "proxied");
  const got = Object.fromEntries(
    stdout.split("\n").flatMap((line) => (line ? [Object.values(JSON.parse(line).data)] : [])),
  );
  expect(got).toMatchObject({
    "/echo": expect.stringContaining("*secret.proxy_credential*"),
    "/*secret.SOCKS_PASSWORD*": expect.stringContaining("*secret.SOCKS_PASSWORD*"),
    ...{ "/exempt": null, "/refused": "address", "/dead": "proxy", "/app": "rendered" },
  });
  expect(office.asked.sort()).toEqual(["/", "/echo", "/robots.txt"].map((path) => `GET ${site.url}${path}`));
  expect(new Set(socks.asked)).toEqual(new Set([`shop.onion:${port}`]));
  expect(site.log.map(({ path }) => path)).toEqual(expect.arrayContaining(["/direct", "/*secret.SOCKS_PASSWORD*"]));
  expect(refused.log).toEqual([]);
});
