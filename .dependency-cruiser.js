// The import boundaries, checked on the source, so that imports of types count too.
import { Visitor } from "@swc/core/Visitor.js";

// dependency-cruiser cannot use TypeScript 7, so swc parses. Its visitor does not know `using`.
const { visitStatement } = Visitor.prototype;
Visitor.prototype.visitStatement = function (statement) {
  if (statement.type === "UsingDeclaration") return this.visitVariableDeclarators(statement.decls);
  return visitStatement.call(this, statement);
};

const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

const only = (lib, packages, comment) =>
  forbid(`only-${lib}`, comment, { pathNot: `^libs/${lib}/` }, { path: `node_modules/(${packages})/` });

const importsOnly = (lib, others) =>
  forbid(
    `${lib}-imports-only-${others.join("-and-")}`,
    "It is plain data and pure functions.",
    { path: `^libs/${lib}/` },
    { path: "^(libs|apps)/", pathNot: `^libs/(${[lib, ...others].join("|")})/` },
  );

const TEST_CODE = "\\.test\\.ts$|/testing/|/test-records\\.ts$";
const LEDGER = "^libs/ledger/";

export default {
  forbidden: [
    forbid(
      "libs-import-no-app",
      'But built-in sources import "creel".',
      { path: "^libs/(?!builtin/)" },
      { path: "^apps/" },
    ),
    forbid("product-imports-no-test", "The package has neither.", {}, { path: "^(test|infra)/" }),
    forbid(
      "ledger-imports-no-export-or-engine",
      "Not through another file either.",
      { path: LEDGER },
      { path: "^libs/(client|delivery|net)/", reachable: true },
    ),
    importsOnly("model", ["util"]),
    importsOnly("policy", ["model", "util"]),
    forbid("no-cycle-between-files", "Move what both need to a third.", {}, { circular: true }),
    {
      ...forbid("no-cycle-between-libs", "", { path: "^libs/[^/]+$" }, { path: "^libs/[^/]+$", circular: true }),
      scope: "folder",
    },
    only("ledger", "kysely|@electric-sql", "Only the ledger holds its SQL."),
    only("(ledger|delivery/sync)", "pg", "Only the ledger and syncs speak to Postgres."),
    only("backends/queue", "bullmq", "Only the queue knows BullMQ."),
    only("backends/store", "@aws-sdk", "Only the store knows S3."),
  ],
  options: {
    parser: "swc",
    // swc is not told of JSX here. The console's pages are bundled apart, for the browser.
    exclude: `^(libs|apps)/.*(${TEST_CODE}|\\.tsx$)`,
    doNotFollow: "node_modules|^dist/",
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["node", "import", "require", "default"] },
  },
};
