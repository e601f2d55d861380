/** Noticing that an archive has changed, by looking at a handful of files. */
import { join } from 'node:path';
import type { Archive } from '../archive/archive.ts';
import { haveChanged } from '../archive/folder/find-folders.ts';
import {
  BATCH_STATE,
  CHANGE_LOG,
  CONVERSATION,
  INDEX,
  LIBRARY_FILE,
  RAW_FILES,
  RECOVERED,
  REPORT,
  THREAD_JSON,
} from '../archive/layout.ts';
import { fileVersion, listNames } from '../base/files.ts';
import type { Store } from './store.ts';

/** The versions of the files that tell of a change. Keys are relative to the root. */
export interface Signs {
  log: string;
  /** The folders above those of the threads, which change when a thread's folder comes or goes. */
  parents: Record<string, string>;
  libraries: string;
  states: string;
}

export function isCurrent(store: Store, archive: Archive): boolean {
  const noted = store.note<Signs | null>('complete');
  if (!noted || haveChanged(archive, noted.parents)) return false;
  const showsNoChange = JSON.stringify(noted) === JSON.stringify(readSigns(archive, noted.parents));
  return showsNoChange && changedFolders(store, archive, 'watched').length === 0;
}

/** Of the folders that meet an SQL `condition`, those whose files differ from when they were read. */
export function changedFolders(
  store: Store,
  archive: Archive,
  condition: string,
  ...values: string[]
): string[] {
  return store
    .all<{ path: string; version: string | null }>(
      `SELECT path, version FROM folders WHERE ${condition}`,
      ...values,
    )
    .filter(({ path, version }) => version !== null && folderVersion(archive.path(path)) !== version)
    .map(({ path }) => path);
}

export function readSigns(archive: Archive, parents: Signs['parents']): Signs {
  const libraries = listNames(archive.path(INDEX)).filter((name) => LIBRARY_FILE.test(name));
  return {
    log: fileVersion(archive.path(CHANGE_LOG)),
    parents,
    libraries: libraries.map((name) => `${name}:${fileVersion(archive.path(INDEX, name))}`).join(),
    states: fileVersion(archive.path(BATCH_STATE)),
  };
}

export function folderVersion(path: string): string {
  const names = [THREAD_JSON, RAW_FILES.plain, RAW_FILES.blocks, CONVERSATION, REPORT, RECOVERED];
  try {
    return names.map((name) => fileVersion(join(path, name))).join();
  } catch {
    // Reading the folder will say what is wrong with it.
    return 'unreadable';
  }
}
