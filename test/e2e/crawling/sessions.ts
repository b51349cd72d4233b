import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { startProxy } from "../../../libs/net/testing/proxy.ts";
import { CLUB_PASSWORD, Club, type ClubOptions } from "../../site/club.ts";
import { ROOT } from "../../support/creel.ts";
import { onBothSides, onOneSide, type Side } from "../../support/side.ts";
import { pathsOf } from "../../support/sites.ts";
import { FAST } from "../../support/sources.ts";

// The services that the subjects share are started later, and inherit it.
process.env.CLUB_PASSWORD = CLUB_PASSWORD;

const HANDLERS = `handlers: {
  login(page, { follow }) {
    follow(page.form("form", { user: "ada", password: secret("CLUB_PASSWORD") }), { handler: "loggedIn" });
  },
  loggedIn(page, { emit }) { emit("page", { url: page.url }); },
  parse(page, { emit, follow }) {
    emit("page", { url: page.url, name: page.text("h1"), echo: page.text("p") });
    follow(page.links());
  },
}`;

const everyName = (members: number) =>
  ["Members", ...Array.from({ length: members }, (_, index) => `Member ${index + 1}`)].sort();

async function club({ sites }: Side, options: ClubOptions, session = "", host?: string) {
  const state = new Club(options);
  const site = await sites.of(state.routes, host);
  const fields = (own = `login: "${site.url}/login", ${session}`) =>
    `start: ["${site.url}/members"], ${FAST}, session: { ${own} }, ${HANDLERS}`;
  return { state, site, fields };
}

async function namesOf({ creel }: Side, name: string) {
  return (await creel.records(name)).map(({ data }) => data.name).sort();
}

onBothSides("sessions that lapse", (side) => {
  test.each([
    ["redirect", ""],
    ["notice", 'expired: (page) => page.text(".guest") !== null'],
  ] as const)("a site that shows each lapse by a %s is read whole, and reparsed", async (guests, expired) => {
    const name = `lapsing-${guests}`;
    const { state, site, fields } = await club(side, { members: 19, lapseEvery: 5, guests }, expired);
    const report = await side.creel.crawl(name, fields());
    expect(report).toMatchObject({ state: "complete", requests: { discovered: 20, done: 20 }, logins: 4 });
    expect(report.outOfScope).toEqual({ logout: 40 });
    expect(report.notes).toEqual([expect.stringContaining("log out"), expect.stringContaining("login's pages")]);
    expect(pathsOf(site).slice(0, 4)).toEqual(["/login", "/login", "/welcome", "/members"]);
    expect([state.logins.length, state.logouts]).toEqual([4, 0]);
    expect(await namesOf(side, name)).toEqual(everyName(19));

    site.log.length = 0;
    const reparse = await side.creel.ended(await side.creel.api(`/sources/${name}/reparse`, {}));
    expect(reparse).toMatchObject({ state: "complete", records: { unchanged: 20, changed: 0, removed: 0 }, logins: 0 });
    expect(site.log).toEqual([]);
  });
});

onOneSide("embedded", "sessions", (side) => {
  const retry = async ({ run }: { run: string }) => side.creel.ended(await side.creel.api(`/runs/${run}/retry`, {}));

  test("a password that stops working ends the run, and no later run locks the account", async () => {
    const { state, site, fields } = await club(side, { members: 9, lapseEvery: 4, refusesQuietly: true });
    const welcome = state.routes["/welcome"] as string;
    state.routes["/welcome"] = ({ hits }) => {
      if (hits === 2) state.password = "another";
      return welcome;
    };
    const first = await side.creel.crawl("changed", fields());
    const check = { name: "session", passed: false, detail: expect.stringContaining("redirects to the login") };
    expect(first).toMatchObject({ state: "incomplete", release: null, checks: [check] });
    expect(state.refusals).toBe(3);

    const third = await retry(await retry(first));
    expect(third.checks[0].detail).toContain("could lock the account");
    expect(state.refusals).toBe(4);

    state.password = CLUB_PASSWORD;
    await side.creel.api("/sources/changed/logout", {});
    site.log.length = 0;
    expect(await retry(third)).toMatchObject({ state: "complete", network: { fromStore: 8 } });
    expect(await namesOf(side, "changed")).toEqual(everyName(9));
  });

  test("public pages do not pass for a login that works, nor closed ones for a login that does not", async () => {
    const open = ["/members", "/members/2", "/members/4", "/members/6"];
    const wrong = await club(side, { members: 8, open, refusesQuietly: true });
    wrong.state.password = "another";
    const right = await club(side, { members: 19, closed: [2, 5, 10, 15, 18].map((id) => `/members/${id}`) });
    const [refused, allowed] = await Promise.all([
      side.creel.crawl("public", wrong.fields()),
      side.creel.crawl("closed", right.fields()),
    ]);
    expect(refused).toMatchObject({ state: "incomplete", checks: [{ name: "session" }] });
    expect(wrong.state.refusals).toBe(3);
    expect(allowed).toMatchObject({ state: "complete", requests: { done: 15 }, skipped: { login: 5 } });
    expect(right.state.logins.length).toBeLessThanOrEqual(3);
  });

  test("runs that complete on public pages do not lock the account, unless the site shows that they are in", async () => {
    const options = { members: 3, open: ["/members", "/members/1", "/members/3"], refusesQuietly: true };
    const [wrong, right] = [await club(side, options), await club(side, { ...options, closed: ["/members/2"] })];
    wrong.state.password = "another";
    right.state.routes["/welcome"] = '<a href="/session/end">Log out</a>';
    const fiveRuns = async (name: string, fields: string) => {
      const states = [(await side.creel.crawl(name, fields)).state];
      while (states.length < 5) states.push((await side.creel.crawl(name)).state);
      return states;
    };
    const [refused, allowed] = await Promise.all([fiveRuns("quiet", wrong.fields()), fiveRuns("in", right.fields())]);
    expect([refused[0], refused[4], wrong.state.refusals]).toEqual(["complete", "incomplete", 4]);
    expect(allowed).toEqual(Array(5).fill("complete"));
  });

  test("a login with no handler fails where the form is shown again", async () => {
    const site = await side.sites.of({ "/login": '<form><input type="password" name="password"></form>' });
    const login = `{ url: "${site.url}/login", form: { password: secret("CLUB_PASSWORD") } }`;
    const fields = `start: "${site.url}/", ${FAST}, session: { login: ${login} }, handlers: { parse() {} }`;
    expect((await side.creel.crawl("bare", fields)).checks[0].detail).toContain("its login form again");
  });

  test("a run whose time ran out during a lapse is reparsed as it ended", async () => {
    const { state, fields } = await club(side, { members: 5, lapseEvery: 1 });
    const welcome = state.routes["/welcome"] as string;
    state.routes["/welcome"] = ({ hits }) => (hits === 1 ? welcome : { status: 429, headers: { "retry-after": "60" } });
    const cut = await side.creel.crawl("timed", `${fields()}, limits: { maxSeconds: 4 }`);
    expect(cut).toMatchObject({ state: "complete", skipped: { maxSeconds: expect.any(Number) } });
    const reparse = await side.creel.ended(await side.creel.api("/sources/timed/reparse", {}));
    expect([reparse.state, reparse.skipped]).toEqual([cut.state, cut.skipped]);
  });

  test.sequential("a login's token goes to its own site alone, by one proxy, and is stored nowhere", async () => {
    const proxies = await Promise.all([startProxy(), startProxy(), startProxy()]);
    const { state, site } = await club(side, { lapseEvery: 4, guests: "401" }, "", "127.0.0.1");
    const other = await side.sites.of({ "/": "<h1>Other</h1>" }, "127.0.0.1");
    const login = `{ url: "${site.url}/api/login", handler: "loggedIn", json: { password: secret("CLUB_PASSWORD") } }`;
    const report = await side.creel.crawl(
      "bearer",
      `start: ["${site.url}/members", "${other.url}"], ${FAST}, session: { login: ${login} }, ${HANDLERS},
      proxy: ${JSON.stringify(proxies.map(({ url }) => url))}`,
    );
    expect(report).toMatchObject({ state: "complete", requests: { done: 8 }, logins: 2 });
    expect(other.log.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
    expect(proxies.filter(({ asked }) => asked.length > 0)).toHaveLength(1);

    const records = await side.creel.records("bearer");
    expect(records.filter(({ data }) => data.echo === "Bearer *secret.login_access_token*")).toHaveLength(6);
    const segments = readdirSync(side.creel.dir, { recursive: true, encoding: "utf8" }).filter((path) =>
      path.endsWith(".warc.gz"),
    );
    const stored = segments.map((path) => gunzipSync(readFileSync(join(side.creel.dir, path))));
    const seen = [JSON.stringify([records, report]), ...stored, ...side.creel.members.map((one) => one.running.stderr)];
    for (const token of state.logins) expect(seen.join()).not.toContain(token);
  });

  test("the example keeps its login, which a browser's export can stand in for", async () => {
    const { state, site, fields } = await club(side, { members: 2 });
    const example = `import members from "${join(ROOT, "examples/members.ts")}";`;
    side.creel.source("kept", `...members, name: "kept", ${FAST}`, example);
    const crawl = () => side.creel.crawl("kept", undefined, { site: site.url, user: "ada" });
    expect(await crawl()).toMatchObject({ state: "complete", logins: 1, records: { added: 2 } });
    expect(await crawl()).toMatchObject({ state: "complete", logins: 0, records: { unchanged: 2 } });

    const lines = [`#HttpOnly_${new URL(site.url).hostname}\tFALSE\t/\tFALSE\t0\tsession\t${state.logins[0]}`];
    const file = side.creel.write("cookies.txt", `# Netscape HTTP Cookie File\r\n${lines}\r\n`);
    const imported = fields(`cookies: ${JSON.stringify(file)}`);
    expect(await side.creel.crawl("imported", imported)).toMatchObject({ state: "complete", records: { added: 3 } });

    state.endSessions();
    expect((await side.creel.crawl("imported")).checks[0].detail).toContain("export session.cookies anew");
    state.password = "another";
    expect((await crawl()).checks[0].detail).toMatch(/failed 3 times.*Wrong password/);
  });
});
