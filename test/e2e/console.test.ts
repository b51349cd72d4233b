// These subjects share one browser, one embedded coordinator and one fleet, and run in this order.
// To run one, name it: npx vitest run test/e2e/console -t records

// First, since it starts from a fleet with nothing in it.
import "./console/runs.ts";
import "./console/operating.ts";
import "./console/data.ts";
// The fleet is stopped by now.
import "./console/records.ts";
// Last, since it replaces the coordinator with one that has no token.
import "./console/access.ts";
