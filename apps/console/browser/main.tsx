import { render } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Away, accessOf, readinessFault } from "./api/client.ts";
import { CALM_MS, useReading } from "./api/reading.ts";
import { access, isAway, savedToken, saveToken } from "./api/session.ts";
import { href, useRoute } from "./route.ts";
import { Screen } from "./screens.tsx";
import { useStore } from "./store.ts";
import { SignIn } from "./views/sign-in.tsx";
import { actionFault } from "./widgets/action.tsx";
import { Fault, Tabs } from "./widgets/layout.tsx";
import { Badge } from "./widgets/text.tsx";

const SECTIONS = [
  ["Overview", "", /^(sources|$)/],
  ["Runs", "runs", /^runs/],
  ["Domains", "domains", /^domain/],
  ["Schedules", "schedules", /^schedules/],
  ["Backfills", "backfills", /^backfills/],
] as const;

function TopBar({ path }: { path: string }) {
  const granted = useStore(access);
  return (
    <header class="top">
      <a class="brand" href={href("")}>
        <img src="console/icon.svg" alt="" width={22} height={22} /> Creel
      </a>
      <Tabs label="Main" tabs={SECTIONS.map(([name, own, paths]) => [name, href(own), paths.test(path)])} />
      <div class="actions">
        {granted === "read" && <Badge tone="plain">read-only</Badge>}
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
  const { error } = useReading("access", async () => access.set(await accessOf(savedToken())), CALM_MS);
  const unready = useReading("readiness", readinessFault, CALM_MS).value;
  if (useStore(isAway))
    return <Fault>The coordinator is not answering. What is shown may be out of date. The console keeps trying.</Fault>;
  if (unready) return <Fault>The coordinator is not ready: {unready}</Fault>;
  return error && !(error instanceof Away) ? <Fault>{error.message}</Fault> : null;
}

function Console() {
  const { path, query } = useRoute();
  const granted = useStore(access);
  const fault = useStore(actionFault);
  const main = useRef<HTMLElement>(null);
  // As after a page load, keyboards and screen readers start from the top of a new screen.
  useEffect(() => {
    actionFault.set(null);
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [path, query.cursor]);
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

render(<Console />, document.body);
