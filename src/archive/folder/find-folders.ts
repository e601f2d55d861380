/** Finding thread folders, and naming new ones. Folders are relative to the root, with `/`. */

import { existsSync, readdirSync } from 'node:fs';
import { errorCode } from '../../base/errors.ts';
import { listNames } from '../../base/files.ts';
import { isStray } from '../../base/paths.ts';
import type { Mode } from '../../thread/model.ts';
import type { Archive } from '../archive.ts';
import { RAW_ACCOUNTS, RAW_FILES, RAW_SPACES, RESERVED_FOLDERS, THREAD_JSON } from '../layout.ts';
import { firstFreeName, nameKey, safeName, threadFolderName } from '../names.ts';
import { type Stamps, stampFile } from '../store/cache.ts';
import { readThreadRecord } from './thread-record.ts';

/** Ends the walk through a link that leads in a circle, or through a large tree that shares the root. */
const DEEPEST_THREAD = 8;
const NO_FOLDER_TO_OPEN = ['ENOTDIR', 'ENOENT', 'EACCES', 'EPERM', 'ELOOP'];
const THREAD_NAME = /^\d{4}-\d\d-\d\d_.*_[0-9a-f]{8}(?:_\d+)?$/;

export interface Folders {
  threads: string[];
  /** The stamp of each folder that was looked into. One changes whenever a thread's folder comes or goes. */
  parents: Stamps;
}

/**
 * We make `<author>/<mode>/<name>`, but people file things elsewhere, so the whole root is searched. A folder
 * with a name like ours is not opened, which keeps this cheap on any archive.
 */
export function findFolders(archive: Archive): Folders {
  const found: Folders = { threads: [], parents: { '.': stampFile(archive.root) } };
  const visit = (folder: string, name: string, depth: number) => {
    const holds = (file: string) => existsSync(archive.path(folder, file));
    if (THREAD_NAME.test(name) || holds(THREAD_JSON) || (depth === 3 && holds(RAW_FILES.plain))) {
      found.threads.push(folder);
      return;
    }
    if (depth === DEEPEST_THREAD || folder === RAW_SPACES || folder === RAW_ACCOUNTS) return;
    // Taken first, so that a change during the listing shows next time.
    const stamp = stampFile(archive.path(folder));
    const names = subfolderNames(archive.path(folder));
    if (names) found.parents[folder] = stamp;
    for (const child of names ?? []) visit(`${folder}/${child}`, child, depth + 1);
  };
  for (const name of ownerFolders(archive)) visit(name, name, 1);
  return found;
}

/** Undefined for a file, and for a folder that is closed to this user. */
function subfolderNames(path: string): string[] | undefined {
  try {
    return readdirSync(path).filter(
      (name) => !name.startsWith('.') && !isStray(name) && name !== 'node_modules',
    );
  } catch (error) {
    if (NO_FOLDER_TO_OPEN.includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** False for what is left of a first write that was killed before any content arrived. */
export function holdsContent(path: string): boolean {
  return listNames(path).some((name) => name !== THREAD_JSON && !name.endsWith('.tmp'));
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
  return listNames(archive.root).filter((name) => !name.startsWith('.') && !RESERVED_FOLDERS.has(name));
}
