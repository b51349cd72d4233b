// The build's step for what the compiler leaves behind: the migrations that are written in SQL.
import { cpSync, rmSync } from "node:fs";

const FOLDER = "libs/ledger/migrations/002";

rmSync(`dist/${FOLDER}`, { recursive: true, force: true });
cpSync(FOLDER, `dist/${FOLDER}`, { recursive: true });
