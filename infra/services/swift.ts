// OpenStack Swift with its S3 layer: the real S3 server that Debian packages for both x86 and Arm. It checks
// signatures and serves ranges and paged listings, but not conditional puts, or DeleteObjects without Content-MD5.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { requireProgram } from "../programs.ts";
import { LOOPBACK } from "./ports.ts";
import type { ThreadPool } from "./sandbox.ts";

export const SWIFT_CREDENTIALS = {
  AWS_ACCESS_KEY_ID: "test:tester",
  AWS_SECRET_ACCESS_KEY: "testing",
  AWS_REGION: "us-east-1",
};

const STORAGE_TIERS = ["account", "container", "object"];
const DEVICE = "disk";

// A ring tells Swift where a tier's data lives: here, one copy on one device.
const BUILD_RINGS = `
import json, sys
from swift.common.ring import RingBuilder
for tier, port in json.loads(sys.argv[1]).items():
    builder = RingBuilder(2, 1, 0)
    builder.add_dev(dict(id=0, region=1, zone=1, weight=1, device="${DEVICE}",
                         ip="${LOOPBACK}", port=port, replication_ip="${LOOPBACK}", replication_port=port))
    builder.rebalance()
    builder.get_ring().save(tier + ".ring.gz")
`;

type Sections = Record<string, Record<string, string | number | boolean>>;

/** Declares Swift's servers, and returns the S3 endpoint. */
export async function setUpSwift(sandbox: ThreadPool): Promise<string> {
  const { dir } = sandbox;
  const python = join(dirname(requireProgram("swift-proxy-server")), "python3");
  await mkdir(join(dir, DEVICE));
  await writeIni(join(dir, "swift.conf"), {
    "swift-hash": { swift_hash_path_suffix: "test" },
    "storage-policy:0": { name: "test", default: true },
  });

  const tierPorts: Record<string, number> = {};
  for (const tier of STORAGE_TIERS) {
    tierPorts[tier] = await addServer(sandbox, tier, {
      "pipeline:main": { pipeline: `${tier}-server` },
      [`app:${tier}-server`]: { use: `egg:swift#${tier}`, devices: dir, mount_check: false, recon_cache_path: dir },
    });
  }
  await promisify(execFile)(python, ["-c", BUILD_RINGS, JSON.stringify(tierPorts)], { cwd: dir });

  const port = await addServer(sandbox, "proxy", {
    "pipeline:main": { pipeline: "catch_errors proxy-logging cache s3api tempauth slo proxy-logging proxy-server" },
    // The default time-outs would turn a busy machine into errors.
    "app:proxy-server": { use: "egg:swift#proxy", account_autocreate: true, conn_timeout: 30, node_timeout: 60 },
    "filter:catch_errors": { use: "egg:swift#catch_errors" },
    "filter:proxy-logging": { use: "egg:swift#proxy_logging" },
    "filter:cache": { use: "egg:swift#memcache", memcache_servers: `${LOOPBACK}:${await addMemcached(sandbox)}` },
    "filter:s3api": { use: "egg:swift#s3api", location: SWIFT_CREDENTIALS.AWS_REGION },
    "filter:slo": { use: "egg:swift#slo" },
    "filter:tempauth": {
      use: "egg:swift#tempauth",
      user_test_tester: `${SWIFT_CREDENTIALS.AWS_SECRET_ACCESS_KEY} .admin`,
    },
  });
  return `http://${LOOPBACK}:${port}`;
}

async function addServer(sandbox: ThreadPool, tier: string, sections: Sections): Promise<number> {
  const port = await sandbox.port();
  const config = join(sandbox.dir, `${tier}.conf`);
  await writeIni(config, {
    DEFAULT: {
      bind_ip: LOOPBACK,
      bind_port: port,
      workers: 0,
      user: userInfo().username,
      swift_dir: sandbox.dir,
      log_level: "ERROR",
      // Swift insists on syslog besides its console. This sends that copy nowhere, instead of to the system's log.
      log_udp_host: LOOPBACK,
      log_udp_port: port,
      fallocate_reserve: 0,
    },
    ...sections,
  });
  sandbox.daemon({
    command: requireProgram(`swift-${tier}-server`),
    args: [config, "--verbose"],
    stopSignal: "KILL",
    probe: () => ask(port, "OPTIONS / HTTP/1.0\r\n\r\n"),
  });
  return port;
}

async function addMemcached(sandbox: ThreadPool): Promise<number> {
  const port = await sandbox.port();
  sandbox.daemon({
    command: requireProgram("memcached"),
    args: ["-u", userInfo().username, "-l", LOOPBACK, "-p", String(port)],
    stopSignal: "KILL",
    probe: () => ask(port, "version\r\n"),
  });
  return port;
}

/** Swift listens before it has loaded, so only an answer shows that it is ready. */
async function ask(port: number, question: string): Promise<void> {
  const socket = connect(port, LOOPBACK);
  try {
    socket.write(question);
    await once(socket, "data", { signal: AbortSignal.timeout(5_000) });
  } finally {
    socket.destroy();
  }
}

function writeIni(path: string, sections: Sections): Promise<void> {
  const lines = Object.entries(sections).flatMap(([section, settings]) => [
    `[${section}]`,
    ...Object.entries(settings).map(([name, value]) => `${name} = ${value}`),
  ]);
  return writeFile(path, `${lines.join("\n")}\n`);
}
