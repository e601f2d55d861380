import type { Archive } from '../../archive/archive.ts';
import { ACCOUNT_PAGES, IMPORTS, SPACES } from '../../archive/layout.ts';
import { fileVersion, listEntries } from '../../base/files.ts';
import type { Store } from '../store.ts';

export type FolderVersions = [folder: string, version: string][];

export function areDocumentsCurrent(store: Store, archive: Archive): boolean {
  const indexed = store.note<FolderVersions>('complete');
  return !!indexed?.every(([folder, version]) => fileVersion(archive.path(folder)) === version);
}

export function documentFolders(
  archive: Archive,
  folders = [ACCOUNT_PAGES, SPACES, IMPORTS],
): FolderVersions {
  return folders.flatMap((folder) => {
    const version = fileVersion(archive.path(folder));
    const entries = listEntries(archive.path(folder));
    const below = entries.filter((entry) => entry.isDirectory()).map(({ name }) => `${folder}/${name}`);
    return [[folder, version], ...documentFolders(archive, below)];
  });
}
