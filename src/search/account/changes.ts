/** Noticing that the documents beside the threads have changed. We write by renaming, which changes a folder too. */
import type { Archive } from '../../archive/archive.ts';
import { ACCOUNT_PAGES, IMPORTS, SPACES } from '../../archive/layout.ts';
import { areUnchanged, type Stamp, type Stamps, stampFile, stampRescan } from '../../archive/store/cache.ts';
import { listEntries } from '../../base/files.ts';
import type { Store } from '../store.ts';

interface DocumentsStamp {
  folders: Stamps;
  rescan: Stamp;
}

export function areDocumentsCurrent(store: Store, archive: Archive): boolean {
  const indexed = store.note<DocumentsStamp>('complete');
  return indexed?.rescan === stampRescan(archive) && areUnchanged(archive, indexed.folders);
}

export function stampDocuments(archive: Archive): DocumentsStamp {
  const folders: Stamps = {};
  const visit = (folder: string) => {
    folders[folder] = stampFile(archive.path(folder));
    const entries = listEntries(archive.path(folder));
    for (const entry of entries) if (entry.isDirectory()) visit(`${folder}/${entry.name}`);
  };
  for (const folder of [ACCOUNT_PAGES, SPACES, IMPORTS]) visit(folder);
  return { folders, rescan: stampRescan(archive) };
}
