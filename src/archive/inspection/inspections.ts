/**
 * The last report on each folder, cached on this machine. A report stands while the files that cannot be made
 * again are untouched, so knowing the state of the whole archive costs a few `stat` calls a thread.
 */
import type { Archive } from '../archive.ts';
import { findFolders } from '../folder/find-folders.ts';
import { MARKDOWN_REVISION } from '../layout.ts';
import {
  type ArchiveStamp,
  Cache,
  folderStamp,
  isArchiveUnchanged,
  requestRescan,
  type Stamp,
  stampCache,
  stampFiles,
  stampIndex,
} from '../store/cache.ts';
import type { FolderReport } from './check-folder.ts';

/** Raise the first number with any change to what a report says; the stored ones are then made anew. */
const VERSION = `4.${MARKDOWN_REVISION}`;
const [REPORTS, CONCLUSIONS] = ['reports', 'conclusions'];

export interface Inspection {
  report: FolderReport;
  /** The further files that `stamp` covers, relative to the folder. */
  watched: string[];
  stamp: Stamp;
}

/** Nearly all folders have nothing to report, and take the least room. */
type Cached = { watched?: string[]; report?: FolderReport };

export class Inspections {
  /** The reports that have something to say. */
  readonly reports: FolderReport[] = [];
  readonly #cache: Cache<Cached>;

  constructor(private readonly archive: Archive) {
    this.#cache = new Cache(archive, REPORTS, VERSION);
  }

  /** Takes each folder with its `folderStamp`. Keeps the reports that still stand, and returns the folders to read. */
  keepCurrent(
    folders: ReadonlyMap<string, Stamp>,
    { thorough }: { thorough?: boolean | undefined },
  ): string[] {
    const unread: string[] = [];
    this.#cache.retain(folders);
    folders.forEach((stamp, folder) => {
      const stampNow = ({ watched }: Cached) =>
        watched ? stampFiles(`${this.archive.root}/${folder}`, watched, stamp) : stamp;
      const cached = thorough ? undefined : this.#cache.get(folder, stampNow);
      if (!cached) unread.push(folder);
      else if (cached.report) this.reports.push(cached.report);
    });
    // The change log may not have told of these.
    if (unread.length > 0) requestRescan(this.archive);
    return unread;
  }

  add({ report, watched, stamp }: Inspection): void {
    const hasNews = report.problems.length > 0;
    if (hasNews) this.reports.push(report);
    this.#cache.set(report.folder, stamp, {
      ...(watched.length > 0 && { watched }),
      ...(hasNews && { report }),
    });
  }

  save(): void {
    this.#cache.save();
  }
}

interface Conclusion<Value> {
  value: Value;
  from: ArchiveStamp;
}

/** Caches what `conclude` works out from a survey of the whole archive, unless that is undefined. */
export async function cacheConclusion<Value>(
  archive: Archive,
  key: string,
  conclude: () => Promise<Value | undefined>,
): Promise<void> {
  const from = { index: stampIndex(archive), parents: findFolders(archive).parents };
  const value = await conclude();
  if (value === undefined) return;
  const cache = new Cache<Conclusion<Value>>(archive, CONCLUSIONS, VERSION);
  cache.set(key, stampCache(archive, REPORTS), { value, from });
  cache.save();
}

/** Undefined once a library, the state or any thread has changed. It reads none of them. */
export function cachedConclusion<Value>(archive: Archive, key: string): Value | undefined {
  const cache = new Cache<Conclusion<Value>>(archive, CONCLUSIONS, VERSION);
  const conclusion = cache.get(key, () => stampCache(archive, REPORTS));
  if (!conclusion || !isArchiveUnchanged(archive, conclusion.from)) return undefined;
  const reports = new Cache<Cached>(archive, REPORTS, VERSION);
  const stands = reports.isAllValid((folder, { watched }) =>
    folderStamp(`${archive.root}/${folder}`, watched),
  );
  return stands ? conclusion.value : undefined;
}
