// These subjects share one fleet. To run one, name it: npx vitest run test/e2e/crawling -t discovery
import "./crawling/access.ts";
import "./crawling/archives.ts";
import "./crawling/backfills.ts";
import "./crawling/delivering.ts";
import "./crawling/discovery.ts";
import "./crawling/history.ts";
import "./crawling/local-code.ts";
import "./crawling/merging.ts";
import "./crawling/neighbours.ts";
import "./crawling/operating.ts";
import "./crawling/removals.ts";
import "./crawling/rendering.ts";
