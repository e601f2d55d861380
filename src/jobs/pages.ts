/** Keeps the pages in `spaces/`, `account/` and `imports/` current. */
import { join } from 'node:path';
import { spaceRecords } from '../archive/account/space-records.ts';
import { LISTS, readSyncRecord, syncedAccounts } from '../archive/account/sync-record.ts';
import type { Archive } from '../archive/archive.ts';
import { itemsBesideThreads } from '../archive/kinds/kinds.ts';
import { MARKDOWN_REVISION, SPACES } from '../archive/layout.ts';
import { Cache, type Stamp, stampFile, stampFiles, stampIndex } from '../archive/store/cache.ts';
import { reconcile } from '../archive/store/item.ts';
import { LedgerTable } from '../archive/store/ledger.ts';
import { listNames } from '../base/files.ts';
import { shortHash } from '../base/hash.ts';
import { NOTES } from '../render/account/places.ts';
import { CONTENTS_PAGE } from '../render/space.ts';
import type { JobResult, OfflineJob } from './job.ts';
import { readLibraries, readTable } from './records.ts';
import { announce } from './tally.ts';

export interface SpacePages extends JobResult {
  /** The absolute path of the page that lists the spaces. */
  contents: string;
  /** Files in `spaces/` that were written or removed. */
  changed: string[];
  keptEdits: string[];
}

interface PageOptions {
  /** Do nothing when neither the pages nor what they are made from have been touched. */
  ifStale?: boolean;
  /** Do nothing in an archive that has never had such pages, and has nothing for them. */
  ifPublished?: boolean;
  /** A sync has just fetched all that it can, so text that no raw file holds now is lost for good. */
  afterSync?: boolean;
  resetEdits?: boolean;
}

/** Reconciles every item that is no thread. */
export async function reconcilePages(job: OfflineJob, options: PageOptions = {}): Promise<SpacePages> {
  const { archive, catalog } = job;
  const cache = new Cache<string>(archive, 'pages', String(MARKDOWN_REVISION));
  const result: SpacePages = {
    contents: archive.path(SPACES, CONTENTS_PAGE),
    failures: [],
    changed: [],
    keptEdits: [],
  };
  if (options.ifStale && cache.get(SPACES, () => stampPages(archive)) === hashOfReadings(archive))
    return result;

  return archive.withIndexLock(async () => {
    readTable(job, spaceRecords(archive));
    let isAllWritten = true;
    for (const item of itemsBesideThreads(
      catalog,
      readLibraries(job),
      options.afterSync ? 'recover' : 'leave',
    )) {
      const isUnused =
        listNames(item.folder).length === 0 && item.sources.every(({ records }) => records.all().size === 0);
      if (options.ifPublished && isUnused) continue;
      const published = await reconcile(item, { resetEdits: options.resetEdits });
      if (item.name === SPACES) result.changed = published.changed;
      result.keptEdits.push(...announce(job, item.folder, published));
      isAllWritten &&= published.left.length === 0;
    }
    if (isAllWritten && !options.ifPublished) cache.set(SPACES, stampPages(archive), hashOfReadings(archive));
    cache.save();
    return result;
  });
}

/** For a run that is no sync: what its threads cite must have a place in `account/` to link to. */
export async function writePagesIfCited(job: OfflineJob, uuids: Iterable<string>): Promise<JobResult> {
  const copies = [...uuids].map((uuid) => job.catalog.states.get(uuid)?.copy);
  return copies.some((copy) => copy?.cites || copy?.cited_items) ? reconcilePages(job) : { failures: [] };
}

function stampPages(archive: Archive): Stamp {
  const items = itemsBesideThreads({ archive, states: new Map() }, []);
  const folders = items.flatMap(({ name }) => [name, join(name, NOTES)]);
  const pages = folders.flatMap((folder) =>
    listNames(archive.path(folder)).map((name) => join(folder, name)),
  );
  // A conflict copy among the raw replies changes their folder.
  const raw = new LedgerTable(archive).foldersIn('raw');
  return stampFiles(
    archive.root,
    [...pages, ...raw],
    stampFile(spaceRecords(archive).path, stampIndex(archive)),
  );
}

/** Every sync rewrites its record, so only the keys that the pages show are compared. */
function hashOfReadings(archive: Archive): string {
  const parts = syncedAccounts(archive).map((account) => {
    const { attempts = {}, left_out, listed_spaces } = readSyncRecord(archive, account);
    const parts = Object.entries(attempts).filter(([key]) => key !== LISTS.pinned);
    return [parts, left_out, listed_spaces];
  });
  return shortHash(JSON.stringify(parts));
}
