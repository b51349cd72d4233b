// The import boundaries, checked on the build.
const only = (lib, packages, comment) => ({
  name: `only-${lib}`,
  comment,
  severity: "error",
  from: { pathNot: `^dist/libs/${lib}/` },
  to: { path: `node_modules/(${packages})/` },
});

export default {
  forbidden: [
    {
      name: "libs-import-no-app",
      comment: 'But built-in sources import "creel", as any source does.',
      severity: "error",
      from: { path: "^dist/libs/(?!builtin/)" },
      to: { path: "^dist/apps/" },
    },
    { name: "product-imports-no-test", severity: "error", from: {}, to: { path: "^dist/(test|infra)/" } },
    {
      name: "no-cycle-between-libs",
      severity: "error",
      scope: "folder",
      from: { path: "^dist/libs/[^/]+$" },
      to: { path: "^dist/libs/[^/]+$", circular: true },
    },
    only("ledger", "pg|kysely|@electric-sql", "Only the ledger holds SQL."),
    only("backends/queue", "bullmq", "Only the queue knows BullMQ."),
    only("backends/store", "@aws-sdk", "Only the store knows S3."),
  ],
  options: {
    doNotFollow: "node_modules",
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["node", "import", "require", "default"] },
  },
};
