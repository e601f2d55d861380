/** `search-mode-backfill`: the listing does not tell the modes apart, so each row gets its thread's own word. */
import {
  type Library,
  type LibraryRow,
  noLibraryError,
  readLibrary,
  writeLibrary,
} from '../../archive/account/library.ts';
import type { Archive } from '../../archive/archive.ts';
import { readRaw } from '../../archive/folder/stored-thread.ts';
import { unlessDamaged } from '../../archive/folder/thread-replies.ts';
import { actionFor } from '../../archive/state/freshness.ts';
import { GoneError } from '../../net/errors.ts';
import { searchModeOf } from '../../thread/facts/mode.ts';
import { glanceAtThread } from '../fetch/visit.ts';
import type { JobResult, OfflineJob, OnlineJob } from '../job.ts';
import { runOffline } from '../loops/offline.ts';
import { runStep } from '../loops/steps.ts';
import { runTasks } from '../queue/queue.ts';
import { meanThreadPause, tracker } from '../queue/task.ts';
import { readLibraries } from '../records.ts';
import { threadKind } from '../sync/thread-task.ts';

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
  { account, offline, limit }: SearchModeOptions,
): Promise<SearchModes> {
  const libraries = readLibraries(job).filter((library) => library.account === (account ?? library.account));
  if (libraries.length === 0) throw noLibraryError(job.archive, account, 'index');
  const result: JobResult = { failures: [] };
  const lacking = new Map<string, LibraryRow[]>();
  let fromRaw = 0;
  const hasRoom = () => !limit || fromRaw < limit;
  const room = () => limit && limit - fromRaw;

  for (const library of libraries) {
    if (!hasRoom()) break;
    const local = await runStep(result, () => fillFromRaw(job, library, room()));
    fromRaw += local?.filled ?? 0;
    lacking.set(library.account, local?.lacking ?? []);
  }
  const open = [...lacking.values()].flat().length;
  const lookUp = (signedIn: OnlineJob) =>
    lookUpSearchModes(signedIn, lacking.get(signedIn.session.account.key) ?? [], room());
  const online =
    !offline && open > 0 && hasRoom() ? await runStep(result, () => job.signIn(lookUp)) : undefined;
  const { filled: lookedUp = 0, gone = 0 } = online ?? {};
  return { ...result, fromRaw, lookedUp, gone, remaining: open - lookedUp - gone, reachedLimit: !hasRoom() };
}

/** `lacking` are the rows that only the service can fill. */
async function fillFromRaw(job: OfflineJob, library: Library, limit?: number) {
  const rows = library.threads.filter((row) => typeof row.search_mode !== 'string');
  const found = new Map<string, string>();
  const lacking: LibraryRow[] = [];
  const loop = await runOffline(job, 'Reading raw files', rows, (row) => {
    if (limit && found.size >= limit) return;
    const folder = job.catalog.folderOf(row.entryUUID);
    const searchMode = folder && unlessDamaged(() => searchModeOf(readRaw(folder)));
    if (searchMode) found.set(row.entryUUID, searchMode);
    else if (mayBeAsked(job, row)) lacking.push(row);
  });
  await saveSearchModes(job.archive, library.account, found);
  return { ...loop, lacking, filled: found.size };
}

/** A thread whose replies name no mode gets an empty one, so that it is not asked about again. */
async function lookUpSearchModes(job: OnlineJob, rows: LibraryRow[], limit?: number) {
  const { service, account } = job.session;
  const counts = { filled: 0, gone: 0 };
  const lookUp = async (row: LibraryRow) => {
    try {
      const { raw } = await glanceAtThread(service, row.entryUUID);
      await saveSearchModes(job.archive, account.key, new Map([[row.entryUUID, searchModeOf(raw)]]));
      counts.filled++;
    } catch (error) {
      if (!(error instanceof GoneError)) throw error;
      await job.writer.markGone(row.entryUUID, error.reason, row);
      counts.gone++;
    }
    return undefined;
  };
  const track = tracker(job);
  const tasks = rows.map((row) =>
    track({
      kind: threadKind(job),
      id: row.entryUUID,
      key: `mode ${row.entryUUID}`,
      title: row.title || row.entryUUID,
      pauses: meanThreadPause(job),
      run: () => lookUp(row),
    }),
  );
  return { ...(await runTasks(job, { noun: 'thread', limit }, tasks)), ...counts };
}

/** A thread that is gone is not asked for again (E4). */
function mayBeAsked({ catalog }: OfflineJob, row: LibraryRow): boolean {
  const action = actionFor(row, catalog.states.get(row.entryUUID), Date.now());
  return action !== 'expired' && action !== 'deleted';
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
