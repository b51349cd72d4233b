import { expect, test } from "vitest";
import type { SessionSettings } from "../../model/session.ts";
import { attemptWith, type Differences } from "../fetch/testing/attempts.ts";
import { formAt, isAtLogin, namesLogout, saysLogOut } from "./addresses.ts";
import { lapseAt } from "./lapses.ts";

const at = (path: string) => new URL(path, "https://shop.example");

test.each([
  ["/logout", true],
  ["/account/LogOff.aspx", true],
  ["/users/sign_out", true],
  ["/my-account/customer-logout/?_wpnonce=1", true],
  ["/wp-login.php?action=logout&_wpnonce=1", true],
  ["/index.php?title=Special%3AUserLogout&returnto=Main", true],
  ["/index.php?route=account/logout", true],
  ["/?logout", true],
  ["/d%C3%A9connexion", true],
  ["/blog/how-to-logout-safely", false],
  ["/blog/why-you-should-log-out", false],
  ["/search?q=logout", false],
  ["/login?next=/logout", false],
  ["/catalog-outlet", false],
  ["/catalog-out", false],
  ["/design-out", false],
  ["/blogout", false],
])("whether %s logs out: %s", (path, expected) => expect(namesLogout(at(path))).toBe(expected));

test.each([
  ["Log out", true],
  ["→ Sign Out (ada)", true],
  ["Abmelden", true],
  ["How to log out", false],
  ["Sign off on the budget", false],
])("whether a link that says %s logs out: %s", (text, expected) => expect(saysLogOut(text)).toBe(expected));

test.each([
  ["/login", "https://www.shop.example/login/;jsessionid=1?next=/a", true],
  ["/login?lang=en", "/login?next=/a", true],
  ["/login", "https://other.example/login", false],
  ["/login", "/login/help", false],
  ["/index.php?title=Special:UserLogin&returnto=A", "/index.php?returnto=B&title=Special%3AUserLogin", true],
  ["/index.php?title=Special:UserLogin", "/index.php?title=Main", false],
])("whether the login %s is at %s: %s", (login, url, expected) => expect(isAtLogin(at(url), at(login))).toBe(expected));

test.each([
  ["/auth?state=1", at("/auth").href],
  ["/index.php?sid=1&do=login", at("/index.php?do=login").href],
  ["/?state=1", null],
])("a login that is redirected to %s has its form at %s", (url, form) => expect(formAt(at(url))).toBe(form));

const session = { loginUrls: [at("/enter").href], tokens: null, proxy: 0 };
const rules = (given: Partial<SessionSettings>) => ({
  settings: { session: { hasLogin: true, hasCookies: false, hasExpired: false, keep: false, ...given } },
});
const ownRule = rules({ hasExpired: true });

test.each<[string, Differences, string, boolean, boolean]>([
  ["to the login", {}, "/enter?next=1", true, true],
  ["elsewhere", {}, "/p/2", true, false],
  ["to the logout", ownRule, "/logout", true, true],
  ["of a link to the login", { url: at("/enter/").href }, "/enter", true, false],
  ["of the login itself", { details: { after: { session: "loggedIn" } } }, "/enter", true, false],
  ["of robots.txt", { kind: "robots" }, "/enter", true, false],
  ["that the source's rule will see", ownRule, "/enter", true, false],
  ["that the source's rule cannot see", ownRule, "/enter", false, true],
  ["with only a browser's cookies", { site: { session: { ...session, loginUrls: [] } } }, "/sign-in", true, true],
  ["with only kept cookies", rules({ hasLogin: false, keep: true }), "/enter", true, false],
  ["with no session", { site: {} }, "/enter", true, false],
])("a redirect %s", (_, differences, to, isFollowed, isLapse) => {
  expect(lapseAt(attemptWith({ site: { session }, ...rules({}), ...differences }), at(to), isFollowed) !== null).toBe(
    isLapse,
  );
});
