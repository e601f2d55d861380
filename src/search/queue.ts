/** Works out which folders must be read, and marks them as waiting. The caller runs the transaction. */
import { posix } from 'node:path';
import type { Archive } from '../archive/archive.ts';
import { LOG_START, type LogPosition, readLog } from '../archive/state/change-log.ts';
import { changedFolders, folderVersion, judgeLog, type Look, trustsLog } from './changes.ts';
import type { Store } from './store.ts';
import { removeFolder } from './writing.ts';

/** The latest folders may still be being written, or still be on their way from another machine. */
const WATCHED_LOG_LINES = 4;

/** `folders` are those that the archive has now. */
export function queueChanges(store: Store, archive: Archive, now: Look, folders: string[]): void {
  const before = store.note<Look>('noted');
  const log = readLog(archive.root, store.note<LogPosition>('log') ?? LOG_START);
  const logged = new Set(log.folders);
  const cameOrWent = followNames(store, folders);
  if (before) {
    const isUnlogged = (folder: string) => !logged.has(folder);
    const changed = [...logged].filter((folder) => hasChanged(store, archive, folder));
    const unlogged = [...cameOrWent, ...changedFolders(store, archive, 'watched')].filter(isUnlogged);
    const isLogWrong = !log.folders || changed.length < logged.size || unlogged.length > 0;
    // The names in such a parent are the same, so a folder may have been replaced, say from a backup.
    const explained = new Set(cameOrWent.map(posix.dirname));
    const hasOddParent = Object.entries(now.parents).some(
      ([parent, stamp]) => before.parents[parent] !== stamp && !explained.has(parent),
    );
    queue(store, changed);
    if (isLogWrong || hasOddParent || before.rescan !== now.rescan || !trustsLog(store, archive)) {
      const missed = changedFolders(store, archive, 'TRUE');
      queue(store, missed);
      judgeLog(store, isLogWrong || missed.length > 0);
    }
  }
  if (log.folders?.length) watch(store, log.folders.slice(-WATCHED_LOG_LINES));
  store.setNote('log', log.position);
  store.setNote('noted', now);
  store.setNote('complete', null);
}

/** Returns the folders that have come or gone. */
function followNames(store: Store, folders: string[]): string[] {
  const gone = new Set(store.column<string>('SELECT path FROM folders'));
  const added = folders.filter((folder) => !gone.delete(folder));
  for (const folder of added) store.run('INSERT INTO folders (path) VALUES (?)', folder);
  for (const folder of gone) removeFolder(store, folder);
  return [...added, ...gone];
}

/** False for a folder that is not there. */
function hasChanged(store: Store, archive: Archive, folder: string): boolean {
  const [version] = store.column<string | null>('SELECT version FROM folders WHERE path = ?', folder);
  return version === null || (version !== undefined && version !== folderVersion(archive.path(folder)));
}

/** Folders that are damaged or hold no thread stay watched too. */
function watch(store: Store, folders: string[]): void {
  store.run('UPDATE folders SET watched = 0 WHERE watched AND uuid IS NOT NULL AND damage IS NULL');
  for (const folder of folders) store.run('UPDATE folders SET watched = 1 WHERE path = ?', folder);
}

function queue(store: Store, folders: string[]): void {
  for (const folder of folders) store.run('UPDATE folders SET version = NULL WHERE path = ?', folder);
}
