/** The ledger of a thread that an earlier version or the Python tool wrote. */

import { join } from 'node:path';
import { ifPresent, readBytes, readText } from '../../base/files.ts';
import { shortHash } from '../../base/hash.ts';
import { asObject } from '../../base/json.ts';
import { pathOnDisk } from '../../base/paths.ts';
import { parseInstant } from '../../base/time.ts';
import { ASSET_FILES } from '../../render/input.ts';
import type { Thread } from '../../thread/model.ts';
import { needsBlocks } from '../../thread/parse.ts';
import type { StoredThread } from '../folder/stored-thread.ts';
import type { ThreadRecord } from '../folder/thread-record.ts';
import { goneMark } from '../folder/thread-record.ts';
import { parseReply } from '../folder/thread-replies.ts';
import { CONVERSATION, MARKDOWN_REVISION, RAW_FILES, VERSIONS } from '../layout.ts';
import type { LedgerEntry } from '../store/ledger.ts';
import { inventoryOf } from '../store/ledger.ts';
import type { Records } from '../store/records.ts';

const SUPERSEDED = /^## Superseded\s+\*The service no longer has what follows/m;

/** A thread's ledger, from a record of any age. Without `thread`, the folder has no raw file that can be read. */
export function ledgerIn(
  record: ThreadRecord | undefined,
  records: Records,
  thread: () => Thread | undefined,
): LedgerEntry {
  if (!record) return {};
  const { raw_files, raw_files_next, raw_files_lost } = record;
  if (!raw_files) {
    const lost = inferLosses(record, records, thread()).map((path) => [path, '']);
    return { raw_files: Object.fromEntries(lost), raw_files_lost };
  }
  // Version 0.2.0 also listed downloaded reports, and during a write the hashes that it would leave.
  const own = Object.entries(raw_files).filter(([path]) => !path.startsWith(ASSET_FILES));
  if (!raw_files_next) return { raw_files: Object.fromEntries(own), raw_files_lost };
  const [found, next] = [inventoryOf(records.all()), asObject(raw_files_next)];
  const unwritten = own.filter(([path]) => found[path] !== next[path]);
  return { raw_files: Object.fromEntries(unwritten), raw_files_lost };
}

/** For a page from before pages named their inputs: whether all that the ledger lists is still there. */
export function ledgerVouches({ folder, record, records }: StoredThread): boolean {
  const { needs_recovery, raw_files, markdown_revision } = record;
  if (needs_recovery || (!raw_files && markdown_revision === MARKDOWN_REVISION)) return false;
  const reports = Object.entries(raw_files ?? {}).filter(([path]) => path.startsWith(ASSET_FILES));
  const isIntact = ([path, hash]: [string, string]) =>
    ifPresent(() => shortHash(readBytes(pathOnDisk(join(folder, path))))) === hash;
  return records.losses().length === 0 && reports.every(isIntact);
}

/** For a record that lists no raw files: what its other keys give away. */
function inferLosses(record: ThreadRecord, records: Records, thread: Thread | undefined): string[] {
  const found = records.all();
  const versions = [...found].filter(([path]) => path.startsWith(VERSIONS));
  const lost = versions.filter(([, bytes]) => !parseReply(bytes)).map(([path]) => path);
  const conversation = () => readText(join(records.folder, CONVERSATION)) ?? '';
  if (
    versions.length === 0 &&
    record.markdown_revision > 0 &&
    records.originals().size === 0 &&
    SUPERSEDED.test(conversation())
  )
    lost.push(`${VERSIONS}/`);
  if (record.pending || thread?.importedFrom || (thread && record.origin === 'import')) return lost;
  if (!found.has(RAW_FILES.plain)) lost.push(RAW_FILES.plain);
  if (!thread || record.origin === 'python-tool') return lost;
  if (!found.has(RAW_FILES.blocks) && needsBlocks(thread) && !goneMark(record)) lost.push(RAW_FILES.blocks);
  const recordedAt = parseInstant(asObject(record.metadata).updated_at) ?? 0;
  const isOlder = thread.turns.length < (record.n_turns ?? 0) || recordedAt > (thread.updatedAt ?? 0);
  return isOlder ? [...lost, RAW_FILES.plain] : lost;
}
