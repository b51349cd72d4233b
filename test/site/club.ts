/** A members' site, with a login form, a token API and sessions that lapse. */
import { randomUUID } from "node:crypto";
import type { Reply, Route, Visit } from "../support/sites.ts";

export const CLUB_PASSWORD = "open sesame&1";

export interface ClubOptions {
  members?: number;
  /** A session lapses after this many pages. */
  lapseEvery?: number;
  /** What a visitor who is not logged in gets. */
  guests?: "redirect" | "notice" | "401";
  /** Answers a wrong password with a page that does not show it. */
  refusesQuietly?: boolean;
  /** Pages that anyone may read, and pages that no member may. */
  open?: string[];
  closed?: string[];
}

const json = (value: unknown, status = 200): Reply => ({
  status,
  headers: { "content-type": "application/json" },
  body: JSON.stringify(value),
});

export class Club {
  password = CLUB_PASSWORD;
  /** The ids of the sessions that it gave, which are its tokens too. */
  readonly logins: string[] = [];
  refusals = 0;
  logouts = 0;
  readonly #pagesLeft = new Map<string, number>();

  constructor(readonly options: ClubOptions = {}) {}

  readonly routes: Record<string, Route> = {
    "/login": (visit) => (visit.request.method === "POST" ? this.#logIn(visit) : this.#form(randomUUID())),
    "/api/login": ({ body }) => {
      const token = this.#admit(JSON.parse(body).password);
      return token ? json({ access_token: token, refresh_token: `again-${token}` }) : json({}, 401);
    },
    "/welcome": "<h1>Welcome</h1>",
    "/logout": () => this.#logOut(),
    "/session/end": () => this.#logOut(),
    "*": (visit) => this.#page(visit),
  };

  endSessions(): void {
    this.#pagesLeft.clear();
  }

  #logOut(): string {
    this.logouts += 1;
    this.endSessions();
    return "<h1>Goodbye</h1>";
  }

  #form(csrf: string, error = ""): Reply {
    const fields = `<input type="hidden" name="csrf" value="${csrf}"><input name="user"><input type="password" name="password">`;
    const body = `<h1>Log in</h1>${error}<form id="login" class="guest" method="post" action="/login">${fields}<button>Go</button></form>`;
    return { headers: { "set-cookie": `session=${csrf}; Path=/` }, body };
  }

  #admit(password: string | null): string | null {
    if (password !== this.password) {
      this.refusals += 1;
      return null;
    }
    const id = randomUUID();
    this.logins.push(id);
    this.#pagesLeft.set(id, this.options.lapseEvery ?? Number.POSITIVE_INFINITY);
    return id;
  }

  #logIn({ request, body }: Visit): Reply {
    const fields = new URLSearchParams(body);
    if (!request.headers.cookie?.includes(`session=${fields.get("csrf")}`)) return { status: 400 };
    const id = this.#admit(fields.get("password"));
    if (id) return { status: 303, headers: { location: "/welcome", "set-cookie": `session=${id}; Path=/; HttpOnly` } };
    if (this.options.refusesQuietly) return { status: 303, headers: { location: "/welcome" } };
    return this.#form(randomUUID(), '<p class="error">Wrong password</p>');
  }

  #page({ request: { url = "", headers } }: Visit): Reply {
    const { members = 6, guests = "redirect", open = [], closed = [] } = this.options;
    const id = /(?:session=|Bearer )([\w-]+)/.exec(headers.authorization ?? headers.cookie ?? "")?.[1] ?? "";
    const left = this.#pagesLeft.get(id) ?? 0;
    if (!open.includes(url) && (left === 0 || closed.includes(url))) {
      // As many sites do, it gives a visitor whom it does not know a new session.
      const fresh = left === 0 && { "set-cookie": `session=${randomUUID()}; Path=/` };
      if (guests === "notice") return { headers: { ...fresh }, body: '<h1 class="guest">Members only</h1>' };
      if (guests === "401") return json({}, 401);
      return { status: 302, headers: { location: `/login?next=${url}`, ...fresh } };
    }
    if (left > 0) this.#pagesLeft.set(id, left - 1);
    const menu = '<a href="/logout?key=1">Leave</a><a href="/session/end"><i></i> Log out</a>';
    const echo = headers.authorization ? `<p>${headers.authorization}</p>` : "";
    if (url !== "/members") return { body: `<h1>Member ${url.split("/").at(-1)}</h1>${menu}${echo}` };
    const links = Array.from({ length: members }, (_, index) => `<a class="member" href="/members/${index + 1}">.</a>`);
    return { body: `<h1>Members</h1>${links.join("")}${menu}` };
  }
}
