import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import type { Browser } from "playwright-core";
import { messageOf } from "../../util/errors.ts";
import { placesOfChromium } from "./chromium-places.ts";

/** With these Chromium can reach nothing: no name or address resolves, and WebRTC gets no socket. */
const NO_NETWORK = [
  // The older "~NOTFOUND" reaches the resolver, which then tests its route to a public address.
  "--host-resolver-rules=MAP * ^NOTFOUND",
  "--no-proxy-server",
  "--disable-quic",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

/** This list takes the place of Playwright's own, so it repeats what matters of that. */
export const FEATURES_OFF = [
  ...["HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "DestroyProfileOnBrowserClose", "PaintHolding"],
  ...["AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect", "ThirdPartyStoragePartitioning"],
  // These look for devices on the local network, or call home.
  ...["MediaRouter", "WebRtcHideLocalIpsWithMdns", "OptimizationHints", "NetworkTimeServiceQuerying"],
  ...["LensOverlay", "AimEnabled", "PreconnectToSearch"],
  // Each of these would start one more process for every page, for a window that nobody sees.
  ...["InitialWebUI", "WebUIReloadButton", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "PreloadTopChromeWebUI"],
  "SpareRendererForSitePerProcess",
];

/** Pages run other people's code, so the browser gets none of the variables that hold secrets. */
const HARMLESS_VARIABLE = /^(PATH|HOME|TMPDIR|TZ|LANG|LC_\w+|XDG_\w+|FONTCONFIG_\w+|LD_LIBRARY_PATH)$/;
/** Windows starts no networked program without some of these. */
const HARMLESS_ON_WINDOWS = /^(Path|SystemRoot|SystemDrive|windir|TE?MP|USERPROFILE|(LOCAL)?APPDATA|ProgramData)$/i;

function hasPlaywright(): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve("playwright-core"));
  } catch {
    return false;
  }
}

/** The program that CREEL_CHROMIUM names or that is installed, or else what to install. */
export function findChromium(setting: string | undefined): { path: string } | { lack: string } {
  if (!hasPlaywright()) return { lack: "playwright-core is not installed beside Creel: npm install playwright-core" };
  const path = placesOfChromium(setting, process.platform, process.env).find(existsSync);
  if (path) return { path };
  const where = setting ? `CREEL_CHROMIUM names ${setting}, which does not exist` : "Chromium is not on the PATH";
  const how = process.platform === "linux" ? "install it (apt-get install chromium)" : "install Google Chrome";
  return { lack: `${where}: ${how}, or set CREEL_CHROMIUM to its path` };
}

/** `warn` hears where Chromium's sandbox cannot be had, as for root and in most containers. */
export async function launchChromium(path: string, warn: (message: string) => void): Promise<Browser> {
  const { chromium } = await import("playwright-core");
  const launch = (chromiumSandbox: boolean): Promise<Browser> =>
    chromium.launch({
      executablePath: path,
      chromiumSandbox,
      args: [...NO_NETWORK, "--disable-gpu", `--disable-features=${FEATURES_OFF.join(",")}`],
      env: Object.fromEntries(
        Object.entries(process.env).filter(([name]) => HARMLESS_VARIABLE.test(name) || HARMLESS_ON_WINDOWS.test(name)),
      ),
      // Creel drains its work on a signal, and closes the browser last.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  if (process.getuid?.() === 0) return launch(false);
  return launch(true).catch((error) => {
    if (!/sandbox|namespace/i.test(messageOf(error))) throw error;
    warn("Chromium's sandbox is not available to this user, so pages run without it");
    return launch(false);
  });
}
