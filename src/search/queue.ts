/** Works out which folders must be read, and marks them as waiting. The caller runs the transaction. */
import { posix } from 'node:path';
import type { Archive } from '../archive/archive.ts';
import { CHANGE_LOG } from '../archive/layout.ts';
import type { Fingerprint } from '../archive/state/fingerprint.ts';
import { changedFolders } from './changes.ts';
import { LOG_START, type LogPosition, readLog } from './log-reader.ts';
import type { Store } from './store.ts';
import { removeFolder } from './writing.ts';

/** A writer logs a folder just before its last write, so the latest ones may still change. */
const WATCHED_LOG_LINES = 4;
/** `0` is the character after `/`. */
const IN_PARENT = "path > ? || '/' AND path < ? || '0'";

/** `folders` are those that the archive has now. */
export function queueChanges(store: Store, archive: Archive, now: Fingerprint, folders: string[]): void {
  const noted = store.note<Fingerprint>('noted');
  const explained = new Set(followNames(store, folders).map(posix.dirname));
  for (const [parent, version] of noted?.log === now.log ? Object.entries(now.parents) : []) {
    // The names in it are the same, so a folder may have been replaced, say from a backup.
    if (noted?.parents[parent] !== version && !explained.has(parent))
      queue(store, changedFolders(store, archive, IN_PARENT, parent, parent));
  }
  queue(store, changedFolders(store, archive, 'watched'));
  if (noted?.log !== now.log) followLog(store, archive);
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

function followLog(store: Store, archive: Archive): void {
  const { folders, position } = readLog(
    archive.path(CHANGE_LOG),
    store.note<LogPosition>('log') ?? LOG_START,
  );
  store.setNote('log', position);
  queue(store, [...new Set(folders ?? changedFolders(store, archive, 'TRUE'))]);

  store.run('UPDATE folders SET watched = 0 WHERE watched AND uuid IS NOT NULL AND damage IS NULL');
  for (const folder of folders?.slice(-WATCHED_LOG_LINES) ?? []) {
    store.run('UPDATE folders SET watched = 1 WHERE path = ?', folder);
  }
}

function queue(store: Store, folders: string[]): void {
  for (const folder of folders) store.run('UPDATE folders SET version = NULL WHERE path = ?', folder);
}
