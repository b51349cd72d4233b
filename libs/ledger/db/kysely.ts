/** All that Creel runs of kysely. */
export { DefaultQueryExecutor, PostgresAdapter, PostgresQueryCompiler, QueryCreator, sql, ValueNode } from "kysely";
