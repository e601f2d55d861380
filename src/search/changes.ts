/** Noticing what in an archive has changed since it was indexed. */
import { join } from 'node:path';
import type { Archive } from '../archive/archive.ts';
import { CONVERSATION, MANIFEST, RAW_FILES, RECOVERED, REPORT, THREAD_JSON } from '../archive/layout.ts';
import { type Fingerprint, isUnchangedSince } from '../archive/state/fingerprint.ts';
import { fileVersion } from '../base/files.ts';
import type { Store } from './store.ts';

export function isCurrent(store: Store, archive: Archive): boolean {
  const indexed = store.note<Fingerprint | null>('complete');
  return (
    !!indexed && isUnchangedSince(archive, indexed) && changedFolders(store, archive, 'watched').length === 0
  );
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

export function folderVersion(path: string): string {
  const names = [THREAD_JSON, RAW_FILES.plain, RAW_FILES.blocks, CONVERSATION, REPORT, RECOVERED, MANIFEST];
  try {
    return names.map((name) => fileVersion(join(path, name))).join();
  } catch {
    // Reading the folder will say what is wrong with it.
    return 'unreadable';
  }
}
