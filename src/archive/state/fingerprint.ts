/** Tells whether an archive has changed, by looking at a handful of files and reading none. */
import { fileVersion, listNames } from '../../base/files.ts';
import { versionOfFiles } from '../../base/hash.ts';
import type { Archive } from '../archive.ts';
import { BATCH_STATE, CHANGE_LOG, INDEX, LIBRARY_FILE } from '../layout.ts';

export interface Fingerprint {
  /** Changes with every write to a thread's folder. */
  log: string;
  states: string;
  libraries: string;
  /** From `findFolders`. One of them changes when a thread's folder comes or goes. */
  parents: Record<string, string>;
}

export function takeFingerprint(archive: Archive, parents: Fingerprint['parents'] = {}): Fingerprint {
  const libraries = listNames(archive.path(INDEX)).filter((name) => LIBRARY_FILE.test(name));
  return {
    log: fileVersion(archive.path(CHANGE_LOG)),
    states: fileVersion(archive.path(BATCH_STATE)),
    libraries: versionOfFiles(libraries.map((name) => archive.path(INDEX, name))),
    parents,
  };
}

export function isUnchangedSince(archive: Archive, before: Fingerprint): boolean {
  return (
    JSON.stringify(before) === JSON.stringify(takeFingerprint(archive, before.parents)) &&
    Object.entries(before.parents).every(([folder, version]) => fileVersion(archive.path(folder)) === version)
  );
}
