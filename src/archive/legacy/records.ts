/** Reads the records of earlier versions and of the Python tool as today's. */

import { fitToShow } from '../../base/errors.ts';
import { asObject } from '../../base/json.ts';
import type { SyncRecord } from '../account/sync-record.ts';
import type { Origin, ThreadRecord } from '../folder/thread-record.ts';

export function upgradedThreadRecord(record: ThreadRecord): ThreadRecord {
  record.origin ??= originOfOlderRecord(record);
  record.markdown_revision ??= record.as_of ? 1 : 0;
  return record;
}

export function upgradedSyncRecord(record: SyncRecord): SyncRecord {
  // Version 0.1.0 could store a login in this message.
  if (typeof record.last_run?.error === 'string') record.last_run.error = fitToShow(record.last_run.error);
  return record.parts || record.unread || record.unsettled ? withOneTableOfAttempts(record) : record;
}

/** Version 0.2.0 had a table for parts, one for lists and one for the backfills' order. */
function withOneTableOfAttempts({ parts, unread, unsettled: _, ...record }: SyncRecord): SyncRecord {
  const attempts = { ...record.attempts };
  for (const [key, old] of Object.entries({ ...asObject(unread), ...asObject(parts) })) {
    const { turned_down, sweep: __, hash: ___, ...reading } = asObject(old);
    attempts[key] = {
      ...reading,
      ...(turned_down === true && { unavailable: true, failed_at: record.last_full_index_at }),
    };
  }
  return { ...record, attempts };
}

/** Records of the Python tool and of version 0.1.0 name no origin. */
function originOfOlderRecord({ as_of, export_via, row, lastUpdated }: ThreadRecord): Origin {
  if (!as_of) return 'python-tool';
  return !export_via || (!row && as_of === lastUpdated) ? 'import' : 'service';
}
