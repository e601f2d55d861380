/** Works out which folders must be read, and marks them as waiting. The caller runs the transaction. */
import { posix } from 'node:path';
import type { Archive } from '../archive/archive.ts';
import { CHANGE_LOG } from '../archive/layout.ts';
import { listNames } from '../base/files.ts';
import { changedFolders, type Signs } from './changes.ts';
import { LOG_START, type LogPosition, readLog } from './log-reader.ts';
import type { Store } from './store.ts';
import { removeFolder } from './writing.ts';

/** A writer logs a folder just before its last write, so the latest ones may still change. */
const WATCHED_LOG_LINES = 4;
/** `0` is the character after `/`. */
const IN_PARENT = "path > ? || '/' AND path < ? || '0'";

export function queueChanges(store: Store, archive: Archive, signs: Signs): void {
  const noted = store.note<Signs>('noted');
  for (const parent of Object.keys({ ...noted?.parents, ...signs.parents })) {
    if (noted?.parents[parent] === signs.parents[parent] || compareNames(store, archive, parent)) continue;
    // The names are the same, so a folder may have been replaced, say from a backup.
    if (noted?.log === signs.log) queue(store, changedFolders(store, archive, IN_PARENT, parent, parent));
  }
  queue(store, changedFolders(store, archive, 'watched'));
  if (noted?.log !== signs.log) followLog(store, archive, signs);
  store.setNote('noted', signs);
  store.setNote('complete', null);
}

/** Returns whether a folder has come or gone. */
function compareNames(store: Store, archive: Archive, parent: string): boolean {
  const gone = new Set(store.column<string>(`SELECT path FROM folders WHERE ${IN_PARENT}`, parent, parent));
  const added = listNames(archive.path(parent)).filter(
    (name) => !name.startsWith('.') && !gone.delete(`${parent}/${name}`),
  );
  for (const name of added) store.run('INSERT INTO folders (path) VALUES (?)', `${parent}/${name}`);
  for (const folder of gone) removeFolder(store, folder);
  return added.length + gone.size > 0;
}

function followLog(store: Store, archive: Archive, { parents }: Signs): void {
  const { folders, position } = readLog(
    archive.path(CHANGE_LOG),
    store.note<LogPosition>('log') ?? LOG_START,
  );
  store.setNote('log', position);
  const changed = [...new Set(folders ?? changedFolders(store, archive, 'TRUE'))];
  // Where modification times are coarse, a new folder may not have changed its parent's.
  const unknown = changed.filter(
    (folder) => store.column('SELECT 1 FROM folders WHERE path = ?', folder).length === 0,
  );
  for (const parent of new Set(unknown.map(posix.dirname)))
    if (parents[parent]) compareNames(store, archive, parent);
  queue(store, changed);

  store.run('UPDATE folders SET watched = 0 WHERE watched AND uuid IS NOT NULL AND damage IS NULL');
  for (const folder of folders?.slice(-WATCHED_LOG_LINES) ?? []) {
    store.run('UPDATE folders SET watched = 1 WHERE path = ?', folder);
  }
}

function queue(store: Store, folders: string[]): void {
  for (const folder of folders) store.run('UPDATE folders SET version = NULL WHERE path = ?', folder);
}
