import type { Addition } from "../../model/additions.ts";
import { bigint, integer, json, uuid } from "./columns.ts";

export const additionTables = {
  additions: { id: bigint.defaulted, run: integer, key: uuid, batch: json<Addition>() },
};
