import type { Ledger } from "../../ledger/db/ledger.ts";
import type { FetchClaim } from "../../ledger/frontier/claim-fetches.ts";
import { budgetPages, pastMaxPages } from "../../ledger/frontier/page-budget.ts";
import { addRefreshFacts } from "../../ledger/refresh/states.ts";
import { isSessionStep } from "../../model/session.ts";
import { isOutdatedInRun, isSameVariant, selectedBy, variedNames } from "../../policy/fetch/vary.ts";
import type { Backends } from "../backends.ts";
import { Attempt } from "./attempt.ts";
import type { RunCookies } from "./cookie-jar.ts";
import { withReplayedError } from "./replayed-errors.ts";
import type { RobotsCache } from "./robots-cache.ts";
import type { RunContext } from "./run-context.ts";
import { type Plan, planFor } from "./triage.ts";

export interface PlanningTools {
  backends: Backends;
  robots: RobotsCache;
  runOf(id: number): Promise<RunContext>;
  /** Whether any fetcher has a browser. */
  isBrowserServed(): Promise<boolean>;
}

interface Step {
  attempt: Attempt;
  plan: Plan;
}

/** Only a request that must be sent moves, so that stored pages need no browser. */
async function isForBrowser(tools: PlanningTools, { claim, details }: Attempt): Promise<boolean> {
  if (claim.browser) return false;
  return details.engine === "browser" || (claim.site.neededBrowser && tools.isBrowserServed());
}

type CookiesOf = (run: number) => Promise<RunCookies>;

/** Takes from a claim the stored response that was chosen by other headers than it would send. A replay sends none. */
async function dropOtherVariant({ backends }: PlanningTools, cookiesOf: CookiesOf, attempt: Attempt): Promise<void> {
  const { claim, hop, exchange } = attempt;
  const { stored, site, run } = claim;
  // Redirects from many URLs may end at one page, and a POST is not sent twice.
  if (!stored || site.offline || (stored.run === run && (hop || exchange.method || claim.kind !== "page"))) return;
  const needsCookies = site.hasCookies && variedNames(stored.headers).includes("cookie");
  const cookies = needsCookies ? (await cookiesOf(run)).headerFor(attempt.url.href) : "";
  const environment = backends.environmentOf(attempt.run.settings.name);
  const wanted = selectedBy(attempt, stored.headers, { cookies, environment });
  if (stored.run === run) claim.hasOwnResponse ||= isOutdatedInRun(stored, wanted);
  else if (!isSameVariant(stored, wanted)) claim.stored = null;
}

/** A page that its `refresh` spares a request takes no place. One that a run before a change of code asked for does. */
function isSpared({ attempt: { claim, details }, plan }: Step): boolean {
  if (plan.to !== "reuse" || !details.refresh) return false;
  return claim.site.offline || !plan.stored.own || Date.parse(plan.stored.fetchedAt) <= (claim.seen?.confirmedAt ?? 0);
}

function needsBudget(step: Step): boolean {
  const { claim, run, details } = step.attempt;
  const isCapped = run.settings.limits.maxPages !== undefined && (claim.kind === "page" || claim.kind === "download");
  return isCapped && step.plan.to !== "settle" && !claim.budgeted && !isSessionStep(details) && !isSpared(step);
}

/** Ends the steps that `maxPages` has no budget left for. */
async function applyMaxPages(ledger: Ledger, steps: Step[]): Promise<void> {
  const wanting = steps.filter(needsBudget);
  for (const { id, settings } of new Set(wanting.map(({ attempt }) => attempt.run))) {
    const own = wanting.filter(({ attempt }) => attempt.claim.run === id);
    const granted = await budgetPages(
      ledger,
      id,
      settings.limits,
      own.map(({ attempt }) => attempt.claim.id),
    );
    for (const step of own.filter(({ attempt }) => !granted.includes(attempt.claim.id)))
      step.plan = { to: "settle", outcome: { claim: step.attempt.claim, next: pastMaxPages(settings.limits) } };
  }
}

/** Decides for each claim whether it is settled as it is, answered from the store, or sent. */
export async function planBatch(tools: PlanningTools, claims: FetchClaim[], cookiesOf: CookiesOf): Promise<Step[]> {
  const attempts: Attempt[] = [];
  for (const claim of claims) attempts.push(new Attempt(claim, await tools.runOf(claim.run)));
  await addRefreshFacts(
    tools.backends.ledger,
    attempts.flatMap(({ claim, details }) => (details.refresh && claim.stored && !claim.site.offline ? claim : [])),
  );
  const steps: Step[] = [];
  for (const attempt of attempts) {
    const { claim } = attempt;
    if (isSessionStep(attempt.details)) claim.stored = null;
    await dropOtherVariant(tools, cookiesOf, attempt);
    const plan = await planFor(attempt, tools.robots);
    if (plan.to === "settle") plan.outcome = await withReplayedError(tools.backends.ledger, attempt, plan.outcome);
    const movesOn = plan.to === "send" && attempt.mayRender && (await isForBrowser(tools, attempt));
    steps.push({ attempt, plan: movesOn ? { to: "settle", outcome: attempt.toBrowser() } : plan });
  }
  await applyMaxPages(tools.backends.ledger, steps);
  return steps;
}
