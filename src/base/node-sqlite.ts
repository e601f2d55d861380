/** Stands in for `node:sqlite`, which Node 20 lacks, as far as the cookie importer uses it. */
import type { JsonObject } from './json.ts';
import { type Database, openDatabase } from './sqlite.ts';

export class DatabaseSync {
  readonly #database: Database;

  constructor(path: string, options: object) {
    this.#database = openDatabase(path, options);
  }

  prepare(sql: string): { all(): JsonObject[] } {
    return { all: () => this.#database.prepare(sql).all<JsonObject>().map(withByteArrays) };
  }

  close(): void {
    this.#database.close();
  }
}

/** libsql gives a blob as a bare `ArrayBuffer`. */
function withByteArrays(row: JsonObject): JsonObject {
  const asBytes = (value: unknown) => (value instanceof ArrayBuffer ? new Uint8Array(value) : value);
  return Object.fromEntries(Object.entries(row).map(([column, value]) => [column, asBytes(value)]));
}
