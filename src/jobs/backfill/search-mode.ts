/** `search-mode-backfill`: the listing does not tell the modes apart, so each row gets its thread's own word. */
import type { Archive } from '../../archive/archive.ts';
import type { Catalog } from '../../archive/catalog.ts';
import { actionFor } from '../../archive/freshness.ts';
import { type Library, type LibraryRow, readLibrary, writeLibrary } from '../../archive/library.ts';
import { DamagedThreadError, readRaw } from '../../archive/raw-files.ts';
import { ThreadWriter } from '../../archive/thread-writer.ts';
import { GoneError } from '../../net/errors.ts';
import { fetchThreadPages } from '../../perplexity/threads.ts';
import { searchModeOf } from '../../thread/mode.ts';
import { joinPages } from '../../thread/raw.ts';
import { breathe, type JobResult, type OfflineJob, type OnlineJob } from '../job.ts';
import type { LoopResult } from '../paced-loop.ts';
import { checkOwner } from '../refresh-library.ts';
import { meanThreadPause, runInRotation } from '../rotation.ts';

export interface FilledLocally extends JobResult {
  filled: number;
  /** Rows that only the service can fill. */
  lacking: LibraryRow[];
}

export interface LookedUp extends LoopResult {
  filled: number;
  gone: number;
}

export async function fillFromRaw(
  job: OfflineJob,
  catalog: Catalog,
  library: Library,
  limit?: number,
): Promise<FilledLocally> {
  const rows = library.threads.filter((row) => typeof row.search_mode !== 'string');
  const found = new Map<string, string>();
  const result: FilledLocally = { filled: 0, lacking: [], failures: [] };
  try {
    for (const [done, row] of rows.entries()) {
      if (limit && found.size >= limit) break;
      await breathe(job.signal);
      job.report({ type: 'progress', label: 'Reading raw files', done, total: rows.length });
      const searchMode = storedSearchMode(catalog.folderOf(row.entryUUID));
      if (searchMode) found.set(row.entryUUID, searchMode);
      else if (mayBeAsked(row, catalog)) result.lacking.push(row);
    }
  } catch (error) {
    result.stoppedBy = error;
  }
  await saveSearchModes(job.archive, library.account, found);
  return { ...result, filled: found.size };
}

/** A thread whose replies name no mode gets an empty one, so that it is not asked about again. */
export async function lookUpSearchModes(
  job: OnlineJob,
  catalog: Catalog,
  rows: LibraryRow[],
  limit?: number,
): Promise<LookedUp> {
  checkOwner(job);
  const { service, account } = job.session;
  const writer = new ThreadWriter(catalog, job);
  const counts = { filled: 0, gone: 0 };
  const loop = await runInRotation<LibraryRow>(job, {
    name: 'search-mode-backfill',
    items: rows,
    limit,
    noun: 'thread',
    describe: ({ entryUUID, title }) => ({ id: entryUUID, title: title || entryUUID }),
    pauses: () => meanThreadPause(job),
    run: async (row) => {
      try {
        const plain = joinPages(
          await fetchThreadPages(service, row.entryUUID, 'plain', service.client.pacer.newVisit()),
        );
        await saveSearchModes(job.archive, account.key, new Map([[row.entryUUID, searchModeOf({ plain })]]));
        counts.filled++;
      } catch (error) {
        if (!(error instanceof GoneError)) throw error;
        await writer.markGone(row.entryUUID, error.reason, row);
        counts.gone++;
      }
      return undefined;
    },
    checkpoint: (final) => (final ? catalog.save() : catalog.checkpoint()),
  });
  return { ...loop, ...counts };
}

/** E4 */
function mayBeAsked(row: LibraryRow, { states }: Catalog): boolean {
  const action = actionFor(row, states.get(row.entryUUID), Date.now());
  return action !== 'expired' && action !== 'deleted';
}

function storedSearchMode(folder: string | undefined): string {
  try {
    return folder ? searchModeOf(readRaw(folder)) : '';
  } catch (error) {
    if (error instanceof DamagedThreadError) return '';
    throw error;
  }
}

/** The library is read anew, since a sync may have rewritten it meanwhile. */
async function saveSearchModes(archive: Archive, account: string, modes: Map<string, string>): Promise<void> {
  if (modes.size === 0) return;
  await archive.withIndexLock(() => {
    const library = readLibrary(archive, account);
    if (!library) return;
    for (const row of library.threads) row.search_mode = modes.get(row.entryUUID) ?? row.search_mode;
    writeLibrary(archive, library);
  });
}
