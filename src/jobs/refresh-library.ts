/** Lists an account and merges the listing into its library. */
import {
  type Library,
  type LibraryRow,
  libraryPath,
  newestFirst,
  readIntactLibrary,
  toLibraryRow,
  writeLibrary,
} from '../archive/library.ts';
import { updateSyncRecord } from '../archive/sync-record.ts';
import { SignInError } from '../base/errors.ts';
import { fileVersion } from '../base/files.ts';
import { count } from '../base/text.ts';
import { formatInstant, parseInstant } from '../base/time.ts';
import { explainProbeFailure, RefusedError, withPurpose } from '../net/errors.ts';
import { type Listing, listLibrary } from '../perplexity/library.ts';
import { EmptyPageError } from '../perplexity/paging.ts';
import { type OnlineJob, warn } from './job.ts';
import { checkOwner } from './owners.ts';

export interface RefreshedLibrary {
  library: Library;
  /** Whether the listing reached the end, so that a thread that is not in the library is not on the service's list. */
  complete: boolean;
  /** Rows that are new or differ from before. */
  changed: number;
}

/** A listing that fails leaves the library as it was. */
export async function refreshLibrary(job: OnlineJob, { full = false } = {}): Promise<RefreshedLibrary> {
  const { archive } = job;
  const { key, userId } = job.session.account;
  checkOwner(job);
  const versionRead = fileVersion(libraryPath(archive, key));
  const before = readUsableLibrary(job);
  const listing = await fetchListing(job, before, full);

  const refreshed = await archive.withIndexLock(() => {
    const current = fileVersion(libraryPath(archive, key)) === versionRead ? before : readUsableLibrary(job);
    const merged = merge(current ?? { account: key, threads: [] }, listing);
    if (merged.changed > 0 || listing.complete) writeLibrary(archive, merged.library);
    return merged;
  });
  const now = formatInstant(Date.now());
  await updateSyncRecord(archive, key, (record) => ({
    user_id: userId,
    extracted_at: now,
    ...(listing.complete && { last_full_index_at: now }),
    incremental_runs_since_full: listing.complete ? 0 : (record.incremental_runs_since_full ?? 0) + 1,
  }));
  return refreshed;
}

function readUsableLibrary(job: OnlineJob): Library | undefined {
  const { key } = job.session.account;
  return readIntactLibrary(job.archive, key, () =>
    warn(job, `${libraryPath(job.archive, key)} is damaged; listing the whole account again.`),
  );
}

async function fetchListing(job: OnlineJob, before: Library | undefined, full: boolean): Promise<Listing> {
  const { session, report } = job;
  report({ type: 'activity', text: 'Listing the library' });
  try {
    const listing = await listLibrary(session.service, {
      watermark: full ? undefined : parseInstant(before?.watermark),
      onProgress: (listed) => report({ type: 'activity', text: `Listed ${count(listed, 'thread')}` }),
      onPinnedFailure: ({ message }) =>
        warn(
          job,
          `Could not list the pinned threads (${message}). Any that the main list leaves out are missed.`,
        ),
    });
    if (listing.threads.length > 0) return listing;
    if (before?.threads.length) throw new EmptyPageError();
    if (!session.probed) await session.checkLogin();
    return listing;
  } catch (error) {
    if (error instanceof EmptyPageError) await session.checkLogin().catch(explainProbeFailure);
    if (error instanceof RefusedError)
      throw new SignInError(`Perplexity refuses to list the library (${error.message}).`);
    throw withPurpose(error, 'list the library', 'The archive is unchanged; try again later.');
  }
}

function merge(library: Library, { threads, complete }: Listing): RefreshedLibrary {
  const earlier = new Map(library.threads.map((row) => [row.entryUUID, row]));
  const listed = threads.map((thread) => toLibraryRow(thread, earlier.get(thread.uuid)));
  const differs = (row: LibraryRow) => JSON.stringify(row) !== JSON.stringify(earlier.get(row.entryUUID));
  const changed = listed.filter(differs).length;
  if (changed === 0 && !complete) return { library, complete, changed };

  for (const row of listed) earlier.delete(row.entryUUID);
  const rows = newestFirst(complete ? listed : [...listed, ...earlier.values()]);
  const watermark = newestFirst(listed)[0]?.lastUpdated ?? library.watermark;
  return { library: { ...library, watermark, threads: rows }, complete, changed };
}
