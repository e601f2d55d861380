/** Finding thread folders, and naming new ones. Folders are `<account>/<mode>/<name>`, relative to the root. */
import { listNames } from '../base/files.ts';
import { MODES, type Mode } from '../thread/model.ts';
import type { Archive } from './archive.ts';
import { RESERVED_FOLDERS } from './layout.ts';
import { firstFreeName, nameKey, safeName, threadFolderName } from './names.ts';
import { readThreadRecord } from './thread-record.ts';

/** Reads a few directories and no file, so it is cheap on any archive. */
export function listThreadFolders(archive: Archive): string[] {
  return parentFolders(archive).flatMap((parent) =>
    visibleNames(archive.path(parent)).map((name) => `${parent}/${name}`),
  );
}

/** The `<account>/<mode>` folders, present or not. They change when a thread's folder comes or goes. */
export function parentFolders(archive: Archive): string[] {
  return ownerFolders(archive).flatMap((owner) => MODES.map((mode) => `${owner}/${mode}`));
}

export interface FolderName {
  owner: string;
  mode: Mode;
  date: string;
  title: string;
  uuid: string;
}

/**
 * A folder for a thread that has none, differing by more than letter case from its `neighbours`: the
 * folders of the threads whose UUIDs start alike, which are the only ones that can get the same name.
 */
export function newFolder(
  archive: Archive,
  { owner, mode, date, title, uuid }: FolderName,
  neighbours: string[],
): string {
  const parent = `${ownerFolder(archive, owner)}/${mode}`;
  const taken = new Set(neighbours.map(nameKey));
  const isFree = (name: string) => {
    const occupant = readThreadRecord(archive.path(parent, name));
    return !taken.has(nameKey(`${parent}/${name}`)) && (!occupant || occupant.web_uuid === uuid);
  };
  return `${parent}/${firstFreeName(threadFolderName(date, title, uuid), isFree)}`;
}

/** The end of a folder's name, which is the start of its thread's UUID. */
export function uuidPrefixOf(folder: string): string {
  return /_([0-9a-f]{8})(_\d+)?$/.exec(folder)?.[1] ?? '';
}

/** In the spelling that the archive already has. */
function ownerFolder(archive: Archive, owner: string): string {
  const name = safeName(owner, 'unknown').replace(/^\./, '_');
  const wanted = RESERVED_FOLDERS.has(nameKey(name)) ? `${name}_` : name;
  return ownerFolders(archive).find((folder) => nameKey(folder) === nameKey(wanted)) ?? wanted;
}

function ownerFolders(archive: Archive): string[] {
  return visibleNames(archive.root).filter((name) => !RESERVED_FOLDERS.has(name));
}

function visibleNames(folder: string): string[] {
  return listNames(folder).filter((name) => !name.startsWith('.'));
}
