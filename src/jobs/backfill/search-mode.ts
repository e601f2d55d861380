/** `search-mode-backfill`: the listing does not tell the modes apart, so each row gets its thread's own word. */

import {
  type Library,
  type LibraryRow,
  noLibraryError,
  readLibrary,
  writeLibrary,
} from '../../archive/account/library.ts';
import type { Archive } from '../../archive/archive.ts';
import { ThreadWriter } from '../../archive/folder/thread-writer.ts';
import { DamagedThreadError, readRaw } from '../../archive/raw/thread-replies.ts';
import type { Catalog } from '../../archive/state/catalog.ts';
import { actionFor } from '../../archive/state/freshness.ts';
import { GoneError } from '../../net/errors.ts';
import { searchModeOf } from '../../thread/facts/mode.ts';
import { glanceAtThread } from '../fetch/visit.ts';
import {
  breathe,
  type JobResult,
  type OfflineJob,
  type OnlineJob,
  openCatalog,
  type SignIn,
} from '../job.ts';
import { readLibraries } from '../libraries.ts';
import { type LoopResult, meanThreadPause } from '../loops/paced.ts';
import { runInRotation } from '../loops/rotation.ts';
import { runStep } from '../loops/steps.ts';

interface FilledLocally extends JobResult {
  filled: number;
  /** Rows that only the service can fill. */
  lacking: LibraryRow[];
}

interface LookedUp extends LoopResult {
  filled: number;
  gone: number;
}

export interface SearchModeOptions {
  /** Default: every account that has a library. */
  account: string | undefined;
  offline: boolean;
  /** Rows to fill. 0 is no limit. */
  limit: number;
}

export interface SearchModes extends JobResult {
  fromRaw: number;
  lookedUp: number;
  gone: number;
  /** Rows that only the service can fill, and that are still open. */
  remaining: number;
  reachedLimit: boolean;
}

/** It signs in only when the raw files leave something open. */
export async function backfillSearchModes(
  job: OfflineJob,
  signIn: SignIn,
  { account, offline, limit }: SearchModeOptions,
): Promise<SearchModes> {
  const libraries = readLibraries(job).filter((library) => library.account === (account ?? library.account));
  if (libraries.length === 0) throw noLibraryError(job.archive, account, 'index');
  job.archive.prepareForWriting();
  const catalog = openCatalog(job);
  const result: JobResult = { failures: [] };
  const lacking = new Map<string, LibraryRow[]>();
  let fromRaw = 0;
  const hasRoom = () => !limit || fromRaw < limit;
  const room = () => limit && limit - fromRaw;

  for (const library of libraries) {
    if (!hasRoom()) break;
    const local = await runStep(result, () => fillFromRaw(job, catalog, library, room()));
    fromRaw += local?.filled ?? 0;
    lacking.set(library.account, local?.lacking ?? []);
  }
  const open = [...lacking.values()].flat().length;
  const lookUp = (signedIn: OnlineJob) =>
    lookUpSearchModes(signedIn, catalog, lacking.get(signedIn.session.account.key) ?? [], room());
  const online =
    !offline && open > 0 && hasRoom() ? await runStep(result, () => signIn.asUsual(lookUp)) : undefined;
  const { filled: lookedUp = 0, gone = 0 } = online ?? {};
  return { ...result, fromRaw, lookedUp, gone, remaining: open - lookedUp - gone, reachedLimit: !hasRoom() };
}

async function fillFromRaw(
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
async function lookUpSearchModes(
  job: OnlineJob,
  catalog: Catalog,
  rows: LibraryRow[],
  limit?: number,
): Promise<LookedUp> {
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
        const { raw } = await glanceAtThread(service, row.entryUUID);
        await saveSearchModes(job.archive, account.key, new Map([[row.entryUUID, searchModeOf(raw)]]));
        counts.filled++;
      } catch (error) {
        if (!(error instanceof GoneError)) throw error;
        await writer.markGone(row.entryUUID, error.reason, row);
        counts.gone++;
      }
      return undefined;
    },
    checkpoint: (final) => catalog.checkpoint(final),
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
