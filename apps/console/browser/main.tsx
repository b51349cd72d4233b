import { render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Caller } from "#built/libs/model/access.js";
import { Away, checkAccess } from "./api/client.ts";
import { health, onRecovery, watchHealth } from "./api/health.ts";
import { useMay } from "./api/permissions.ts";
import { CALM_MS, useReading } from "./api/reading.ts";
import { access, savedToken, saveToken } from "./api/session.ts";
import { clip, counted } from "./format.ts";
import { takePlace } from "./place.ts";
import { href, useRoute } from "./route.ts";
import { Screen } from "./screens.tsx";
import { useStore } from "./store.ts";
import { SignIn } from "./views/sign-in.tsx";
import { actionFault } from "./widgets/action.tsx";
import { Fault, Tabs } from "./widgets/layout.tsx";
import { Badge } from "./widgets/text.tsx";

/** Each is shown to the tokens that may make its call. */
const SECTIONS = [
  ["Overview", "", /^(sources|$)/, "listConcerns"],
  ["Runs", "runs", /^runs/, "listRuns"],
  ["Domains", "domains", /^domain/, "listDomains"],
  ["Schedules", "schedules", /^schedules/, "listSchedules"],
  ["Backfills", "backfills", /^backfills/, "listBackfills"],
  ["Audit", "audit", /^audit/, "listAudit"],
  ["Tokens", "tokens", /^tokens/, "listTokens"],
  ["Upkeep", "upkeep", /^upkeep/, "doctor"],
] as const;

function Limits({ of: { role, sources } }: { of: Caller }) {
  return (
    <>
      {role === "read" && <Badge tone="plain">read-only</Badge>}
      {sources && (
        <Badge tone="plain">
          only {sources.length === 1 ? clip(sources.join(), 24) : counted(sources.length, "source")}
        </Badge>
      )}
    </>
  );
}

function TopBar({ path }: { path: string }) {
  const granted = useStore(access);
  const may = useMay();
  const sections = SECTIONS.filter(([, , , call]) => may(call));
  return (
    <header class="top">
      <a class="brand" href={href("")}>
        <img src="console/icon.svg" alt="" width={22} height={22} /> Creel
      </a>
      <Tabs label="Main" tabs={sections.map(([name, own, paths]) => [name, href(own), paths.test(path)])} />
      <div class="actions">
        {typeof granted === "object" && <Limits of={granted} />}
        {granted !== "none" && savedToken() && (
          <button type="button" onClick={() => saveToken(null)}>
            Sign out
          </button>
        )}
      </div>
    </header>
  );
}

/** What is wrong with the coordinator itself, which matters on every screen. */
function Health() {
  const { error } = useReading("access", checkAccess, CALM_MS);
  const { state, cause } = useStore(health);
  if (state === "away")
    return <Fault>The coordinator is not answering. What is shown may be out of date. The console keeps trying.</Fault>;
  if (state === "unready") return <Fault>The coordinator is not ready: {cause}</Fault>;
  if (state === "degraded") return <Fault>The coordinator works only in part: {cause}</Fault>;
  return error && !(error instanceof Away) ? <Fault>{error.message}</Fault> : null;
}

function Console() {
  const route = useRoute();
  const { path, query } = route;
  const granted = useStore(access);
  const fault = useStore(actionFault);
  const main = useRef<HTMLElement>(null);
  const lastPage = useRef<string>(undefined);
  useLayoutEffect(() => {
    const page = href(path, { cursor: query.cursor });
    actionFault.set(null);
    if (main.current) takePlace(main.current, page !== lastPage.current);
    lastPage.current = page;
  }, [route]);
  return (
    <>
      <TopBar path={path} />
      <main ref={main} tabIndex={-1}>
        <div class="banners">
          <Health />
          {fault && <Fault>{fault}</Fault>}
        </div>
        {granted === "none" ? <SignIn /> : granted !== "unknown" && <Screen key={path} path={path} />}
      </main>
    </>
  );
}

onRecovery(() => actionFault.set(null));
void watchHealth();
render(<Console />, document.body);
