import { readMembers, streamBody } from "../backends/store/segment-reader.ts";
import { DamagedError } from "../backends/store/store.ts";
import { unpackBody } from "../backends/store/warc-record.ts";
import { checkLedger, FORMAT_VERSION } from "../ledger/db/migrate.ts";
import {
  countBodies,
  findBody,
  knownBodies,
  markBodiesFound,
  markBodiesLost,
  type StoredBody,
  streamBodies,
} from "../ledger/responses/bodies.ts";
import { pendingDeliveries } from "../ledger/runs/deliveries.ts";
import type { CheckResult } from "../model/results.ts";
import type { Backends } from "../pipeline/backends.ts";
import { followingMoves } from "../pipeline/moved-bodies.ts";
import { sha256, sha256OfStream } from "../util/digest.ts";
import { messageOf } from "../util/errors.ts";
import type { Coordination } from "./context.ts";
import { COPY_NOTICE } from "./store-ownership.ts";

const MAX_READ_WHOLE_BYTES = 256 * 1024;
const SEGMENTS_NAMED = 5;

interface Progress {
  bodies: { checked: number; total: number };
}

interface Verdict {
  passed: boolean;
  checks: CheckResult[];
}

async function check(name: string, probe: () => Promise<string>): Promise<CheckResult> {
  try {
    return { name, passed: true, detail: await probe() };
  } catch (error) {
    return { name, passed: false, detail: messageOf(error) };
  }
}

/** Of one batch, the bodies whose bytes in the store do not have their hash. */
async function corruptBodies(backends: Backends, bodies: StoredBody[]): Promise<StoredBody[]> {
  const store = followingMoves(backends, bodies);
  const small = bodies.filter(({ size }) => size <= MAX_READ_WHOLE_BYTES);
  const members = new Map((await readMembers(store, small)).map((member, index) => [small[index], member]));
  const corrupt: StoredBody[] = [];
  for (const body of bodies) {
    try {
      const member = members.get(body);
      if (member instanceof DamagedError) throw member;
      const found = member ? sha256(unpackBody(member)) : await sha256OfStream(await streamBody(store, body));
      if (found !== body.sha256) corrupt.push(body);
    } catch (error) {
      if (!(error instanceof DamagedError)) throw error;
      // A prune may have deleted it since the list was made.
      if (await findBody(backends.ledger, body.sha256)) corrupt.push(body);
    }
  }
  return corrupt;
}

/** Of one batch, the bodies that lie in a segment which is missing or too short. */
async function missingBodies({ store }: Backends, bodies: StoredBody[]): Promise<StoredBody[]> {
  const lastOfSegment = [...new Map(bodies.map((body) => [body.segment, body])).values()];
  const lastBytes = await readMembers(
    store,
    lastOfSegment.map(({ segment, offset, length }) => ({ segment, offset: offset + length - 1, length: 1 })),
  );
  const damaged = new Set(
    lastOfSegment.filter((_, index) => lastBytes[index] instanceof DamagedError).map(({ segment }) => segment),
  );
  return bodies.filter(({ segment }) => damaged.has(segment));
}

/** Brings the ledger's marks on one batch level with the store. Those marked lost are read whole, even when `quick`. */
async function checkBatch(backends: Backends, bodies: StoredBody[], quick: boolean) {
  const { ledger } = backends;
  const hashesOf = (some: StoredBody[]): string[] => some.map((body) => body.sha256);
  const sound = await knownBodies(ledger, hashesOf(bodies));
  const lost = bodies.filter((body) => !sound.has(body.sha256));
  const suspects = quick ? [...new Set([...(await missingBodies(backends, bodies)), ...lost])] : bodies;
  const faulty = await corruptBodies(backends, suspects);
  const found = lost.filter((body) => !faulty.includes(body));
  await markBodiesLost(ledger, hashesOf(faulty));
  await markBodiesFound(ledger, hashesOf(found));
  return { faulty, found };
}

async function* checkBodies(backends: Backends, quick: boolean): AsyncGenerator<Progress, CheckResult> {
  const name = "bodies";
  let [checked, damaged, foundAgain] = [0, 0, 0];
  const segments = new Set<string>();
  try {
    const total = await countBodies(backends.ledger);
    yield { bodies: { checked, total } };
    for await (const bodies of streamBodies(backends.ledger)) {
      const { faulty, found } = await checkBatch(backends, bodies, quick);
      for (const { segment } of faulty) if (segments.size < SEGMENTS_NAMED) segments.add(segment);
      checked += bodies.length;
      damaged += faulty.length;
      foundAgain += found.length;
      yield { bodies: { checked, total: Math.max(total, checked) } };
    }
  } catch (error) {
    return { name, passed: false, detail: messageOf(error) };
  }
  const state =
    damaged === 0
      ? `all ${checked} bodies that the ledger names are in the store${quick ? "" : ", with the right hashes"}`
      : `${damaged} of ${checked} bodies are missing or corrupt, in ${[...segments].join(", ")}. Restore the store and run this again, or crawl again to fetch them anew`;
  const news = foundAgain > 0 ? `. ${foundAgain} that had been lost are back` : "";
  return { name, passed: damaged === 0, detail: state + news };
}

/** Gives its progress through the store, and last its verdict. */
export async function* doctor(
  { backends, ownership, catalog, isFleet }: Coordination,
  quick: boolean,
): AsyncGenerator<Progress | Verdict> {
  const { ledger, queue, store } = backends;
  const workers = (stage: "fetch" | "parse", service: string) =>
    check(`${service}s`, async () => {
      const { consumers } = await queue.status(stage);
      if (consumers === 0) throw new Error(`none is running. Start one with "creel ${service}"`);
      return `${consumers} connected`;
    });
  const checks = [
    await check("ledger", () => checkLedger(ledger).then(() => `reachable, in format ${FORMAT_VERSION}`)),
    await check("queue", () => queue.check().then(() => "reachable")),
    await check("store", async () => {
      await store.check();
      return (await ownership.role()) === "copy" ? `reachable. ${COPY_NOTICE}` : "reachable, and this ledger's own";
    }),
    ...(isFleet ? [await workers("fetch", "fetcher"), await workers("parse", "parser")] : []),
    await check("sources", async () => {
      const { entries, problems } = await catalog.scan();
      if (problems.size > 0) throw new Error([...problems.values()].join("; "));
      return `${entries.length} in CREEL_SOURCES`;
    }),
    await check("webhooks", async () => {
      const [failing, ...more] = (await pendingDeliveries(ledger)).filter(({ lastError }) => lastError);
      if (failing)
        throw new Error(
          `${more.length + 1} call(s), export(s) or sync(s) are still being retried. Run ${failing.run}, ${failing.type}: ${failing.lastError}`,
        );
      return "none is failing";
    }),
    yield* checkBodies(backends, quick),
  ];
  yield { passed: checks.every(({ passed }) => passed), checks };
}
