/** `thread.json`: a thread's identity, and what tells whether its copy is current. */
import { join } from 'node:path';
import { readJson, writeIfChanged } from '../base/files.ts';
import { asObject, asString, type JsonObject } from '../base/json.ts';
import type { Mode, Space } from '../thread/model.ts';
import { THREAD_JSON, toJson } from './layout.ts';

/** What the listing said when the thread was fetched. Any difference means that it has changed. */
export interface RowStamp {
  time: string | null;
  query_count: number | null;
  status: string | null;
}

/**
 * Why a thread must be fetched again: its write did not finish, it was still being answered, or its
 * second reply could not be had.
 */
export type Pending = 'writing' | 'answering' | 'blocks';

/** Keys that are not named here, the user's own among them, are carried along. */
export interface ThreadRecord extends JsonObject {
  web_uuid: string;
  psc_uuid?: string | null;
  url: string;
  title: string;
  mode: Mode;
  author?: string;
  export_via?: string | null;
  space: Space | null;
  lastUpdated: string;
  n_turns?: number;
  exported_at?: string;
  /** The copy holds all that the service had at this time. The Python tool's records lack it. */
  as_of?: string;
  row?: RowStamp | undefined;
  pending?: Pending | undefined;
  /** When the files that failed to download are next due. */
  retry_files_at?: string | undefined;
  remote_deleted?: string | undefined;
  remote_expired?: string | undefined;
}

/** Undefined when the file is missing or damaged. */
export function readThreadRecord(folder: string): ThreadRecord | undefined {
  const record = asObject(readJson(join(folder, THREAD_JSON)));
  if (!asString(record.web_uuid)) return undefined;
  for (const key of ['url', 'title', 'lastUpdated']) record[key] = asString(record[key]);
  return record as ThreadRecord;
}

export function writeThreadRecord(folder: string, record: ThreadRecord): boolean {
  return writeIfChanged(join(folder, THREAD_JSON), toJson(record));
}
