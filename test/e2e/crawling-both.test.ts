// These subjects run on both sides at once, and share one embedded coordinator and one fleet.
// To run one, name it: npx vitest run test/e2e/crawling -t politeness
import "./crawling/backups.ts";
import "./crawling/http.ts";
import "./crawling/large-releases.ts";
import "./crawling/politeness.ts";
import "./crawling/repairing.ts";
import "./crawling/retries.ts";
import "./crawling/safeguards.ts";
import "./crawling/sessions.ts";
