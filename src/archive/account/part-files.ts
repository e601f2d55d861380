/** The saved files of a space, and the artifacts outside threads. */
import { statSync } from 'node:fs';
import { ifPresent } from '../../base/files.ts';
import { asString } from '../../base/json.ts';
import type { Archive } from '../archive.ts';
import { Manifest, type ManifestEntry, savedName } from '../files/manifest.ts';
import { ASSET_FILES } from '../layout.ts';
import { accountFolder, spaceFolder } from './part-places.ts';
import type { Part } from './part-records.ts';

export interface SpaceFile {
  name: string;
  entry: ManifestEntry;
  /** Relative to the root. Undefined unless it is there, with the size that it was saved with. */
  path: string | undefined;
  /** Where it was saved, if it is no longer there. */
  lostPath?: string;
}

export function filesOfPart(archive: Archive, account: string, { name, space }: Part): SpaceFile[] {
  if (name === 'artifacts') return spaceFiles(archive, accountFolder(account));
  return name === 'space-files' && space ? spaceFiles(archive, spaceFolder(archive, space)) : [];
}

/** Every file that the space was ever seen to have. */
export function spaceFiles(archive: Archive, folder: string): SpaceFile[] {
  return new Manifest(archive.path(folder)).entries.map((entry) => {
    const path = `${folder}/${ASSET_FILES}/${savedName(entry)}`;
    const isThere = savedName(entry) && ifPresent(() => statSync(archive.path(path)))?.size === entry.size;
    return {
      name: asString(entry.name) || savedName(entry),
      entry,
      path: isThere ? path : undefined,
      ...(!isThere && savedName(entry) && { lostPath: path }),
    };
  });
}
