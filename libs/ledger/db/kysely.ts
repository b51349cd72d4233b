/** All that Creel runs of kysely, which the build bundles. Elsewhere, import only types from "kysely". */
export { DefaultQueryExecutor, PostgresAdapter, PostgresQueryCompiler, QueryCreator, sql } from "kysely";
