import { createSocket } from "node:dgram";
import { Resolver } from "node:dns/promises";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { SystemNames } from "./name-service.ts";

const A = 1;
const AAAA = 28;
const SERVFAIL = 2;
const NXDOMAIN = 3;
const IPV4 = [127, 0, 0, 9];
const IPV6 = [...Array(15).fill(0), 1];

/** By the name's first label and the type: an address, a response code, or nothing for no answer at all. */
const ZONE = {
  both: { [A]: IPV4, [AAAA]: IPV6 },
  six: { [A]: 0, [AAAA]: IPV6 },
  deaftosix: { [A]: IPV4 },
  listed: { [A]: IPV4, [AAAA]: 0 },
  failing: { [A]: SERVFAIL, [AAAA]: SERVFAIL },
  gone: { [A]: NXDOMAIN, [AAAA]: NXDOMAIN },
  printer: { [A]: NXDOMAIN, [AAAA]: NXDOMAIN },
};

function answerTo(query) {
  const nameEnd = query.indexOf(0, 12);
  const type = query.readUInt16BE(nameEnd + 1);
  const entry = ZONE[query.toString("latin1", 13, 13 + query[12]).toLowerCase()]?.[type];
  if (entry === undefined) return undefined;
  const [code, record] = Array.isArray(entry)
    ? [0, [0xc0, 12, 0, type, 0, 1, 0, 0, 0, 60, 0, entry.length, ...entry]]
    : [entry, []];
  const header = [query[0], query[1], 0x81, 0x80 | code, 0, 1, 0, Number(record.length > 0), 0, 0, 0, 0];
  return Buffer.from([...header, ...query.subarray(12, nameEnd + 5), ...record]);
}

async function setUp() {
  const server = createSocket("udp4").on("message", (query, { port, address }) => {
    const answer = answerTo(query);
    if (answer) server.send(answer, port, address);
  });
  await once(server.bind(0, "127.0.0.1"), "listening");
  const dns = new Resolver({ timeout: 5000, tries: 4 });
  dns.setServers([`127.0.0.1:${server.address().port}`]);
  const folder = await mkdtemp(join(tmpdir(), "creel-hosts-"));
  await writeFile(join(folder, "hosts"), "# both.test\r\n127.0.0.5\tListed.test\r\n");
  const askSystem = vi.fn(async (hostname) => {
    if (hostname === "gone.test") throw Object.assign(new Error("not found"), { code: "ENOTFOUND" });
    return [{ address: "127.0.0.5" }];
  });
  const names = new SystemNames(dns, askSystem, join(folder, "hosts"));
  onTestFinished(() => {
    names.close();
    server.close();
    return rm(folder, { recursive: true });
  });
  return { names, askSystem };
}

test.each([
  ["six.test", ["::1"]],
  ["deaftosix.test", ["127.0.0.9"]],
  ["both.test", expect.toBeOneOf([["127.0.0.9", "::1"], ["127.0.0.9"]])],
])("the name servers answer for %s, with no thread of the system's", async (hostname, addresses) => {
  const { names, askSystem } = await setUp();
  expect(await names.addressesOf(hostname)).toEqual(addresses);
  expect(askSystem).not.toHaveBeenCalled();
});

test.each(["listed.test", "intranet", "printer.test"])("the system answers for %s", async (hostname) => {
  const { names } = await setUp();
  expect(await names.addressesOf(hostname)).toEqual(["127.0.0.5"]);
});

test("a name that nobody knows has no addresses, and a failing server is not taken for that", async () => {
  const { names } = await setUp();
  expect(await names.addressesOf("gone.test")).toEqual([]);
  await expect(names.addressesOf("failing.test")).rejects.toMatchObject({ code: "ESERVFAIL" });
});

test("names that get no answer hold up no other, and end with close", async () => {
  const { names, askSystem } = await setUp();
  const stuck = Promise.allSettled(Array.from({ length: 20 }, (_, index) => names.addressesOf(`dead${index}.test`)));
  expect(await names.addressesOf("six.test")).toEqual(["::1"]);
  names.close();
  expect(new Set((await stuck).map(({ reason }) => reason.code))).toEqual(new Set(["ECANCELLED"]));
  expect(askSystem).not.toHaveBeenCalled();
});
