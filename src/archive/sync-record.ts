/** `index/sync_<account>.json`: whose account it is, and how its last runs went. */
import { readJson, writeIfChanged } from '../base/files.ts';
import { asObject, type JsonObject } from '../base/json.ts';
import type { Archive } from './archive.ts';
import { toJson } from './layout.ts';

/** The last `batch` or `sync`. One that is `running` while its process is not was killed. */
export interface LastRun {
  at: string;
  result: 'running' | 'ok' | 'failed';
  error?: string;
  pid?: number;
}

export interface SyncRecord extends JsonObject {
  user_id?: string;
  /** The last finished listing, the last that reached the end, and how many stopped early since. */
  extracted_at?: string;
  last_full_index_at?: string;
  incremental_runs_since_full?: number;
  last_run?: LastRun;
  /** For each backfill, the items that it tried and could not settle, longest ago first. */
  unsettled?: Record<string, string[] | undefined>;
  /** The slugs of the account's spaces when they were last listed. */
  listed_spaces?: string[];
}

export function readSyncRecord(archive: Archive, account: string): SyncRecord {
  return asObject(readJson(archive.indexFile('sync', account)));
}

export function updateSyncRecord(
  archive: Archive,
  account: string,
  change: (record: SyncRecord) => SyncRecord,
): Promise<unknown> {
  return archive.withIndexLock(() => {
    const record = readSyncRecord(archive, account);
    return writeIfChanged(archive.indexFile('sync', account), toJson({ ...record, ...change(record) }));
  });
}
