import { defineSource, secret, z } from "creel";

/**
 * A club's directory, which only members may read.
 *
 *   CLUB_PASSWORD=… creel run examples/members.ts --param site=https://club.example --param user=ada
 */
export default defineSource({
  name: "members",
  params: z.object({ site: z.url(), user: z.string() }),
  start: ({ site }) => [`${site}/members`],
  session: {
    login: ({ site }) => ({ url: `${site}/login`, handler: "login" }),
    // The next run goes on with this login, for as long as the site lets it.
    keep: true,
  },
  records: {
    member: { key: "url", schema: z.object({ url: z.string(), name: z.string() }), expect: { min: 1 } },
  },
  handlers: {
    login(page, { follow, params }) {
      const form = page.form("form#login", { user: params.user, password: secret("CLUB_PASSWORD") });
      follow(form, { handler: "loggedIn" });
    },
    loggedIn(page) {
      // Optional: it puts the site's own words in the report.
      const complaint = page.text(".error");
      if (complaint) throw new Error(complaint);
    },
    parse(page, { follow }) {
      follow(page.links("a.member"), { handler: "member" });
      follow(page.links("a[rel=next]"));
    },
    member(page, { emit }) {
      emit("member", { url: page.url, name: page.text("h1") });
    },
  },
});
