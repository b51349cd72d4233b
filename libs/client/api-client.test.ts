import { expect, test } from "vitest";
import { Client } from "./api-client.ts";

test.each(["", ".", ".."])("%j is refused where it would change a call's path", async (domain) => {
  const client = new Client({ url: "http://127.0.0.1:1", token: undefined, mend: "" });
  await expect(client.call("pauseDomain", { domain })).rejects.toThrow("is not the name of a domain");
});
