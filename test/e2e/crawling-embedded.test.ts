// These subjects share one embedded coordinator, which costs more to start and warm up than most subjects take.
// To run one, name it: npx vitest run test/e2e/crawling -t fetching
import "./crawling/builtin-sources.ts";
import "./crawling/content.ts";
import "./crawling/control.ts";
import "./crawling/deciding.ts";
import "./crawling/documents.ts";
import "./crawling/fetch-code.ts";
import "./crawling/fetching.ts";
import "./crawling/following.ts";
import "./crawling/freshness.ts";
import "./crawling/legacy-charsets.ts";
import "./crawling/releases.ts";
import "./crawling/warc.ts";
