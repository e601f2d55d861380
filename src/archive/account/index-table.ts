import { readJsonObject, setAsideDamaged, writeIfChanged } from '../../base/files.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { formatInstant } from '../../base/time.ts';
import type { Archive } from '../archive.ts';
import { toJson } from '../layout.ts';

/** A file in `index/` that holds one record for each key. Keys inside a record that we do not know stay. */
export class IndexTable<Row extends JsonObject> {
  constructor(
    private readonly archive: Archive,
    readonly path: string,
  ) {}

  /** Empty when the file is missing or damaged. */
  read(): Map<string, Row> {
    const rows = Object.entries(readJsonObject(this.path) ?? {});
    return new Map(rows.filter((row): row is [string, Row] => isObject(row[1])));
  }

  isDamaged(): boolean {
    return !readJsonObject(this.path);
  }

  update(key: string, change: (row: Row | undefined) => Row): Promise<boolean> {
    return this.archive.withIndexLock(() => this.change(key, change));
  }

  /** The same for a caller that holds the index's lock. */
  change(key: string, change: (row: Row | undefined) => Row): boolean {
    const stored = readJsonObject(this.path);
    if (!stored) setAsideDamaged(this.path);
    const rows = new Map(Object.entries(stored ?? {}));
    const old = rows.get(key);
    rows.set(key, change(isObject(old) ? (old as Row) : undefined));
    return writeIfChanged(this.path, toJson(Object.fromEntries(rows)), { durable: true });
  }
}

/** `next`, with the time under `key` renewed only if anything else differs, so that a repeat changes no file. */
export function stampedIfChanged<Row extends JsonObject>(
  old: JsonObject | undefined,
  next: Row,
  key: string,
): Row {
  const unstamped = { ...next, [key]: old?.[key] };
  return JSON.stringify(unstamped) === JSON.stringify(old)
    ? unstamped
    : { ...next, [key]: formatInstant(Date.now()) };
}
