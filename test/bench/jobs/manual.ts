import { atLeast, atMost } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import { serveManual } from "../rig/manual-site.ts";
import { race, type Targets } from "../rig/race.ts";

const COPIES = 8;
const TARGETS: Targets = {
  embedded: { speed: atLeast(6), cpu: atMost(28) },
  fleet: { cpu: atMost(50) },
  reparse: { speed: atLeast(9) },
};

/** Copies of the PostgreSQL manual: small, plain pages with many links. */
export const manual: Job = (options) =>
  closing(serveManual(scaled(COPIES, options)), (site) => race(site, options, TARGETS));
