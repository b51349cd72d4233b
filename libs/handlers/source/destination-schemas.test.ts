import { expect, test } from "vitest";
import { z } from "zod";
import { secret } from "../../model/secrets.ts";
import { validate } from "../../util/validate.ts";
import { definitionSchema } from "./definition.ts";
import { publicSettings, settingsOf } from "./settings.ts";

const records = { product: { schema: z.object({ price: z.number() }) } };
const load = (fields: object) =>
  settingsOf(
    validate(
      definitionSchema,
      { name: "shop", start: "https://shop.example/", handlers: {}, records, ...fields },
      "shop.ts",
    ),
  );
const chat = { url: "https://chat.example/T0KEN", format: "slack" };

test.each([
  [{ webhook: { url: chat.url } }, /secret: expected a secret/],
  [{ webhook: { ...chat, kinds: ["products"] } }, /Did you mean "product"/],
  [{ webhook: { ...chat, when: { prise: { fell: true } } } }, /Did you mean "price"/],
  [{ webhook: { ...chat, when: { price: { fell: "lots" } } } }, /a share such as "10%"/],
  [{ webhook: { ...chat, when: () => true } }, /such as \{ price: \{ fell: true/],
  [{ onRelease: { sync: "postgres://me:hunter2@db/prices" } }, /holds a password/],
  [{ onRelease: { sync: "postgres://db/prices?password=hunter2" } }, /holds a password/],
  [{ onRelease: { sync: "mysql://db/prices" } }, /postgres:\/\/ URL/],
  [{ onRelease: { changes: "changes.csv" } }, /needs \{release\}/],
  [{ onRelease: { export: "-" } }, /path of a file/],
  [{ onRelease: { export: "a.csv", formt: "csv" } }, /Did you mean "format"/],
  [{ onRelease: [{ export: "a.db" }, { sync: "a.db" }] }, /same place/],
  [{ onRelease: { out: "a.csv" } }, /expected \{ export/],
])("%j is refused", (fields, message) => expect(() => load(fields)).toThrow(message));

test("what anyone may see of destinations holds no credential", () => {
  const settings = load({
    webhook: chat,
    onRelease: [
      { sync: secret("DB") },
      { sync: `postgres://me:${secret("PASSWORD")}@db:5432/prices` },
      { export: new URL("file:///data/{run}.csv") },
    ],
  });
  expect(settings.onRelease?.map(({ secrets }) => secrets)).toEqual([["DB"], ["PASSWORD"], []]);
  expect(publicSettings(settings)).toMatchObject({
    webhook: "chat.example",
    onRelease: [{ sync: "secret(DB)" }, { sync: "db:5432/prices" }, { export: "/data/{run}.csv" }],
  });
});
