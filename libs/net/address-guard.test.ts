import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UsageError } from "../util/errors.ts";
import { isAllowed, parseNetworks } from "./address-guard.ts";

const words = (text) => text.trim().split(/\s+/);

describe("isAllowed", () => {
  test.each(
    words(`
      0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.255
      169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 192.0.0.0 192.0.0.255 192.0.2.1 192.31.196.1 192.52.193.1
      192.88.99.1 192.168.0.0 192.168.255.255 192.175.48.1 198.18.0.0 198.19.255.255 198.51.100.1 203.0.113.1
      224.0.0.1 239.255.255.255 240.0.0.0 255.255.255.255
      :: ::1 ::8.8.8.8 ::ffff:0:808:808 64:ff9b:1::808:808 100::1 100:0:0:1::1 2001::1 2001:2::1 2001:1ff::1 2001:db8::1
      2620:4f:8000::1 3fff::1 3fff:fff::1 4000::1 5f00::1 fc00::1 fdff::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1
      ::ffff:127.0.0.1 ::FFFF:7F00:1 64:ff9b::10.0.0.1 2002:c0a8:101::1
      localhost 8.8.8 010.8.8.8 134744072
    `),
  )("refuses %s", (address) => expect(isAllowed(address, [])).toBe(false));

  test.each(
    words(`
      1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255 172.15.255.255
      172.32.0.0 192.0.1.0 192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255
      2001:200::1 2606:4700::1111 2a00:1450::1 ::ffff:8.8.8.8 64:ff9b::8.8.8.8 2002:808:808::1
    `),
  )("allows %s", (address) => expect(isAllowed(address, [])).toBe(true));

  test("judges an IPv6 address that carries an IPv4 one by what it carries", () => {
    const property = fc.property(fc.ipV4(), (ipv4) => {
      const groups = Buffer.from(ipv4.split(".").map(Number)).toString("hex").replace(/..../, "$&:");
      for (const carrier of [`::ffff:${ipv4}`, `64:ff9b::${groups}`, `2002:${groups}::1`]) {
        expect(isAllowed(carrier, [])).toBe(isAllowed(ipv4, []));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test("allows what the networks cover, and no more", () => {
    const networks = parseNetworks("10.1.0.0/16,127.0.0.1,fd00::/8");
    const covered = words("10.1.255.255 127.0.0.1 ::ffff:127.0.0.1 fd12::1");
    const others = words("10.2.0.0 127.0.0.2 ::1 ::127.0.0.1 64:ff9b::127.0.0.1 fc00::1");
    expect([...covered, ...others].filter((address) => isAllowed(address, networks))).toEqual(covered);
  });
});

describe("parseNetworks", () => {
  test.each([" 10.0.0.0/8 , ::1 ,", "10.0.0.0 / 8 [::1]", '"10.0.0.0/8;::1/128"', "10.0.0.0/8\r\n::1\r\n"])(
    "reads %j",
    (text) => expect(parseNetworks(text)).toEqual(parseNetworks("10.0.0.0/8,::1")),
  );

  test("reads nothing as no networks", () => expect(parseNetworks(" ")).toEqual([]));

  test("takes any address of a range for the range", () => {
    expect(isAllowed("10.9.9.9", parseNetworks("10.1.2.3/8"))).toBe(true);
  });

  test.each(words("localhost 10/8 10.0.0.0/33 ::/129 10.0.0.0/ 10.0.0.0/-1 010.0.0.1 127.0.0.1:80 10.* /8"))(
    "refuses %s, naming it and the setting",
    (entry) => {
      const parse = () => parseNetworks(`127.0.0.1,${entry}`);
      expect(parse).toThrow(UsageError);
      expect(parse).toThrow(`CREEL_ALLOW_NETWORKS has "${entry}"`);
    },
  );
});
