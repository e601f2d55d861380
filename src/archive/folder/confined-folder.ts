/** How search, the reader and agents read a thread's folder: without ever following a link out of it. */

import { lstatSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { ifPresent, listEntries, listNames, readText } from '../../base/files.ts';
import { pathOnDisk, realPath } from '../../base/paths.ts';
import type { RenderInput, SavedFiles } from '../../render/input.ts';
import {
  ASSET_FILES,
  MANIFEST,
  ORIGINALS,
  RAW_FILES,
  RECOVERED,
  THREAD_JSON,
  TURNS,
  VERSIONS,
} from '../layout.ts';
import { readStoredThread, type StoredThread } from './stored-thread.ts';
import { readThreadRecord, type ThreadRecord } from './thread-record.ts';
import { DamagedThreadError } from './thread-replies.ts';

export type ShownThread = RenderInput &
  Pick<StoredThread, 'record' | 'records' | 'current'> & {
    /** Set when a file that the Markdown was made from is lost, so that the Markdown may say more. */
    loss: string | undefined;
  };

export class ThreadFolder {
  readonly #path: string;

  constructor(archiveRoot: string, folder: string) {
    this.#path = realPath(pathOnDisk(folder));
    if (!isWithin(realPath(archiveRoot), this.#path)) {
      throw new DamagedThreadError('its folder', 'is a link that leads out of the archive');
    }
  }

  /** The real path of one of the thread's own files. */
  file(relativePath: string): string | undefined {
    const path = this.#resolve(relativePath);
    return path && isWithin(this.#path, path) && statSync(path).isFile() ? path : undefined;
  }

  /** The same for a name from a request, which counts only if the folder lists it. */
  asset(name: string): string | undefined {
    const path = `${ASSET_FILES}/${name}`;
    const isListed = this.pathsIn(ASSET_FILES).some((listed) => listed.normalize() === path.normalize());
    return isListed ? this.file(path) : undefined;
  }

  pathsIn(subfolder: string): string[] {
    return (this.#ifThere(subfolder, listNames) ?? []).map((name) => `${subfolder}/${name}`);
  }

  text(relativePath: string): string | undefined {
    const path = this.file(relativePath);
    return path && readText(path);
  }

  record(): ThreadRecord | undefined {
    return this.file(THREAD_JSON) ? readThreadRecord(this.#path) : undefined;
  }

  read(): ShownThread {
    const stray = this.#recordFiles().find((name) => {
      const path = this.#resolve(name);
      return path && !isWithin(this.#path, path);
    });
    if (stray) throw new DamagedThreadError(stray, 'is a link that leads out of its folder');
    const stored = readStoredThread(this.#path);
    const [loss] = stored.records.losses();
    return { ...stored, files: this.#confined(stored.files), loss: loss && `${loss.path} ${loss.problem}` };
  }

  /** Those that may be links. Most folders show at a glance that they have none. */
  #recordFiles(): string[] {
    const entries = listEntries(this.#path);
    if (entries.every((entry) => entry.isFile() || entry.name === TURNS)) return [];
    return [
      THREAD_JSON,
      MANIFEST,
      RECOVERED,
      ...Object.values(RAW_FILES),
      ...[VERSIONS, ORIGINALS].flatMap((folder) => this.#pathsBelow(folder)),
    ];
  }

  #confined(files: StoredThread['files']): SavedFiles {
    const locate: SavedFiles['locate'] = (file) => {
      const place = files.locate(file);
      if ('path' in place) return this.file(place.path) ? place : { missing: 'lost' };
      const wasSaved = place.missing === 'not-fetched' && files.manifest.find(file)?.downloaded_to;
      return wasSaved ? { missing: 'lost' } : place;
    };
    return { locate, readText: (file) => ('path' in locate(file) ? files.readText(file) : undefined) };
  }

  #resolve(relativePath: string): string | undefined {
    return this.#ifThere(relativePath, realPath);
  }

  #pathsBelow(subfolder: string): string[] {
    return (this.#ifThere(subfolder, listEntries) ?? []).flatMap((entry) => {
      const path = `${subfolder}/${entry.name}`;
      return entry.isDirectory() ? this.#pathsBelow(path) : path;
    });
  }

  /** Most folders lack most of what they could have, and asking is far cheaper than an error. */
  #ifThere<T>(relativePath: string, read: (path: string) => T): T | undefined {
    const path = pathOnDisk(join(this.#path, relativePath));
    return ifPresent(() => lstatSync(path, { throwIfNoEntry: false }) && read(path));
  }
}

function isWithin(folder: string, path: string): boolean {
  return path.startsWith(join(folder, sep));
}
