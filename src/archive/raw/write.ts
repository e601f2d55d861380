/** The first half of a thread's write: all that comes before its files and its Markdown. */

import type { StoredThread } from '../folder/stored-thread.ts';
import { type ThreadRecord, writeThreadRecord } from '../folder/thread-record.ts';
import { markIfMarkdownSaysMore } from '../markdown/thread-markdown.ts';
import { backingFiles, lossesOf } from './backing.ts';
import { originalFiles } from './originals.ts';
import { findLosses, inventoryOf, isIrreplaceable } from './store.ts';
import { type RawUpdate, threadRawStore, unlessDamaged } from './thread-replies.ts';

interface Earlier {
  /** Undefined when the folder is new, or its record or a current raw file cannot be read. */
  before: StoredThread | undefined;
  old: ThreadRecord | undefined;
}

/** Notes in `record` what was lost from the folder, marks it pending on disk, and puts the new raw files in place. */
export function writeRawFiles(
  folder: string,
  update: RawUpdate,
  record: ThreadRecord,
  { before, old }: Earlier,
): void {
  const store = threadRawStore(folder);
  const found = before ? backingFiles(before) : new Map([...store.all(), ...originalFiles(folder)]);
  const losses = before ? lossesOf(before, found) : findLosses(old?.raw_files ?? {}, inventoryOf(found));
  if (before && losses.length === 0) unlessDamaged(() => markIfMarkdownSaysMore(before));
  if (!before || losses.length > 0 || before.record.needs_recovery) record.needs_recovery = true;
  for (const { path } of losses.filter((loss) => isIrreplaceable(loss.path))) {
    record.raw_files_lost = { ...record.raw_files_lost, [path]: old?.raw_files?.[path] ?? '' };
  }
  if (!update.changesAnything && !record.needs_recovery) return;

  update.keepOldIfNeeded();
  record.raw_files = inventoryOf(new Map([...found, ...store.all()]));
  const others = Object.entries(record.raw_files).filter(([path]) => path.includes('/'));
  record.raw_files_next = { ...Object.fromEntries(others), ...inventoryOf(update.next) };
  writeThreadRecord(folder, { ...record, row: old?.row, pending: 'writing' });
  update.write();
}
