import { ByteWriter, ParquetWriter, schemaFromColumnData } from "hyparquet-writer";
import { type Column, columnsFor, ignoringCase, type TableWriter } from "../columns.ts";
import { fieldsOfAllKinds } from "../fields.ts";
import type { Format } from "../format.ts";

// A row group is held in memory until it is written.
const ROW_GROUP_BYTES = 16 * 1024 * 1024;
const CELL_BYTES = 16;

const PARQUET_TYPES = {
  boolean: "BOOLEAN",
  integer: "INT64",
  double: "DOUBLE",
  string: "STRING",
  timestamp: "TIMESTAMP",
  json: "JSON",
} as const;

export const writeParquet: TableWriter = async function* (records, columnsOf) {
  const columns = columnsOf(ignoringCase);
  const columnData = columns.map(({ name, type }) => ({ name, type: PARQUET_TYPES[type], data: [] }));
  const output = new ByteWriter();
  const file = new ParquetWriter({ writer: output, schema: schemaFromColumnData({ columnData }) });
  for await (const rows of inRowGroups(records, columns.length)) {
    await file.write({
      columnData: columns.map((column) => ({ name: column.name, data: rows.map((row) => cellFor(column, row)) })),
      rowGroupSize: rows.length,
    });
    yield drain(output);
  }
  if (file.row_groups.length === 0) addEmptyRowGroup(file);
  await file.finish();
  yield drain(output);
};

export const parquet: Format = {
  needsFields: true,
  write: (records, { fields, hasUsage }) =>
    writeParquet(records, (fold) => columnsFor(fieldsOfAllKinds(fields), fold, hasUsage)),
};

async function* inRowGroups<Row>(records: AsyncIterable<Row>, width: number): AsyncGenerator<Row[]> {
  const rows: Row[] = [];
  let bytes = 0;
  for await (const record of records) {
    rows.push(record);
    bytes += JSON.stringify(record).length + width * CELL_BYTES;
    if (bytes < ROW_GROUP_BYTES) continue;
    yield rows.splice(0);
    bytes = 0;
  }
  if (rows.length > 0) yield rows;
}

function cellFor<Row>(column: Column<Row>, record: Row): unknown {
  const value = column.valueIn(record);
  if (value === null) return null;
  if (column.type === "integer") return BigInt(value as number);
  if (column.type === "timestamp") return new Date(value as string);
  // The writer copies plain objects before it serialises them, and would lose a key named `__proto__`.
  if (column.type === "json") return { __proto__: null, toJSON: () => value };
  return value;
}

/** The writer mistypes an empty list of row groups, and strict readers then refuse the file. */
function addEmptyRowGroup(file: ParquetWriter): void {
  const offset = BigInt(file.writer.offset);
  const columns = file.schema.slice(1).map(({ name, type = "BYTE_ARRAY" }) => ({
    file_offset: offset,
    meta_data: {
      type,
      path_in_schema: [name],
      encodings: ["PLAIN" as const],
      codec: file.codec,
      num_values: 0n,
      total_compressed_size: 0n,
      total_uncompressed_size: 0n,
      data_page_offset: offset,
    },
  }));
  file.row_groups.push({ columns, total_byte_size: 0n, num_rows: 0n });
}

/** Empties the buffer. Its `offset` goes on counting from the start of the file. */
function drain(output: ByteWriter): Uint8Array {
  const bytes = output.getBytes().slice();
  output.index = 0;
  return bytes;
}
