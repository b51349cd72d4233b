import { Cookie, CookieJar, canonicalDomain, MemoryCookieStore } from "tough-cookie";
import type { Ledger } from "../../ledger/db/ledger.ts";
import { readCookies, type StoredCookie, writeCookies } from "../../ledger/frontier/cookies.ts";
import { domainOf } from "../../model/domain.ts";
import type { BrowserCookie } from "../../net/browser/render.ts";
import { digest } from "../../util/digest.ts";

const MAX_COOKIES = 180;
const MAX_COOKIE_LENGTH = 8192;
const LONGEST_LIFE_MS = 400 * 86_400_000;
/** A cookie that is only being renewed is written again once it has this little left. */
const RENEW_WITHIN_MS = 10 * 60_000;

function keyOf({ domain, path, key }: Cookie): string {
  return digest(String(domain), String(path), key);
}

function cookieOf({ name, domain, expires, sameSite, ...rest }: BrowserCookie): Cookie {
  return new Cookie({
    ...{ key: name, value: rest.value, path: rest.path, secure: rest.secure, httpOnly: rest.httpOnly },
    domain: domain.startsWith(".") ? domain.slice(1) : null,
    expires: expires < 0 ? "Infinity" : new Date(expires * 1000),
    sameSite: sameSite?.toLowerCase(),
  });
}

function setCookieOf(cookie: BrowserCookie): string {
  return cookieOf(cookie).toString();
}

/** For a cookie that no response has set. */
export function storedCookieOf(exported: BrowserCookie): StoredCookie {
  const cookie = cookieOf(exported);
  cookie.hostOnly = cookie.domain === null;
  cookie.domain = canonicalDomain(exported.domain) ?? null;
  return { key: keyOf(cookie), cookie: JSON.stringify(cookie) };
}

/** One run's cookies at one domain. Changes go straight to the ledger, where the whole fleet reads them. */
export class RunCookies {
  readonly #store = new MemoryCookieStore();
  readonly #jar = new CookieJar(this.#store, { looseMode: true });
  readonly #written = new Map<string, { value: string; ttlEnds: number }>();

  private constructor(
    private readonly ledger: Ledger,
    private readonly run: number,
    private readonly domain: string,
  ) {}

  static async load(ledger: Ledger, run: number, domain: string): Promise<RunCookies> {
    const cookies = new RunCookies(ledger, run, domain);
    for (const cookie of (await readCookies(ledger, run, domain)).flatMap((json) => Cookie.fromJSON(json) ?? [])) {
      await cookies.#store.putCookie(cookie);
      cookies.#note(cookie);
    }
    return cookies;
  }

  headerFor(url: string): string {
    return this.#jar.getCookieStringSync(url);
  }

  async take(url: string, setCookies: string[]): Promise<void> {
    const changes = new Map<string, StoredCookie>();
    for (const header of setCookies.filter(({ length }) => length <= MAX_COOKIE_LENGTH)) {
      const cookie = this.#jar.setCookieSync(header, url, { ignoreError: true });
      if (!cookie) continue;
      // The jar would count Max-Age from each use, where browsers count it from now.
      if (cookie.maxAge !== null) {
        const lifeMs = Math.max(0, Math.min(Number(cookie.maxAge) * 1000, LONGEST_LIFE_MS));
        [cookie.expires, cookie.maxAge] = [new Date(Date.now() + lifeMs), null];
      }
      const key = keyOf(cookie);
      const old = this.#written.get(key);
      if (cookie.TTL() <= 0) {
        if (this.#written.delete(key)) changes.set(key, { key, cookie: null });
      } else if (
        old
          ? old.value !== cookie.value || Math.min(old.ttlEnds - Date.now(), cookie.TTL()) < RENEW_WITHIN_MS
          : this.#written.size < MAX_COOKIES
      ) {
        this.#note(cookie);
        changes.set(key, { key, cookie: JSON.stringify(cookie) });
      }
    }
    if (changes.size > 0) await writeCookies(this.ledger, this.run, this.domain, [...changes.values()]);
  }

  async forBrowser(): Promise<BrowserCookie[]> {
    const living = (await this.#store.getAllCookies()).filter((cookie) => cookie.TTL() > 0);
    return living.map((cookie) => ({
      ...{ name: cookie.key, value: cookie.value, secure: cookie.secure, httpOnly: cookie.httpOnly },
      domain: `${cookie.hostOnly ? "" : "."}${cookie.domain}`,
      path: cookie.path ?? "/",
      expires: cookie.expires instanceof Date ? cookie.expires.getTime() / 1000 : -1,
      sameSite: (["Strict", "Lax", "None"] as const).find((mode) => mode.toLowerCase() === cookie.sameSite),
    }));
  }

  /** Takes what a page has set or removed at this domain. */
  async takeFromBrowser(before: BrowserCookie[], after: BrowserCookie[]): Promise<void> {
    const nameOf = ({ domain, path, name }: BrowserCookie): string => `${domain} ${path} ${name}`;
    const [unchanged, kept] = [new Set(before.map(setCookieOf)), new Set(after.map(nameOf))];
    const removed = before.filter((cookie) => !kept.has(nameOf(cookie))).map((cookie) => ({ ...cookie, expires: 0 }));
    for (const cookie of [...after.filter((one) => !unchanged.has(setCookieOf(one))), ...removed]) {
      const url = URL.parse(`https://${cookie.domain.replace(/^\./, "")}`);
      if (url && domainOf(url) === this.domain) await this.take(url.href, [setCookieOf(cookie)]);
    }
  }

  #note(cookie: Cookie): void {
    this.#written.set(keyOf(cookie), { value: cookie.value, ttlEnds: Date.now() + cookie.TTL() });
  }
}
