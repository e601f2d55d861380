/** Keeps `spaces/` and `account/` current. Most syncs leave them as they are, and never load the code for it. */
import { join } from 'node:path';
import { subfolders } from '../../archive/account/part-places.ts';
import { spaceRecords } from '../../archive/account/space-records.ts';
import { LISTS, readSyncRecord, syncedAccounts } from '../../archive/account/sync-record.ts';
import type { Archive } from '../../archive/archive.ts';
import { ACCOUNT_PAGES, SPACES } from '../../archive/layout.ts';
import { Cache, type Stamp, stampFile, stampFiles, stampIndex } from '../../archive/store/cache.ts';
import { listNames } from '../../base/files.ts';
import { shortHash } from '../../base/hash.ts';
import { CONTENTS_PAGE } from '../../render/space.ts';
import type { JobResult, OfflineJob } from '../job.ts';

export interface SpacePages extends JobResult {
  /** The absolute path of the page that lists the spaces. */
  contents: string;
  /** Files in `spaces/` that were written or removed. */
  changed: string[];
  keptEdits: string[];
}

/** With `ifStale`, it does nothing when neither the pages nor what they are made from have been touched. */
export async function writeSpacePages(job: OfflineJob, { ifStale = false } = {}): Promise<SpacePages> {
  const { archive } = job;
  const folder = archive.path(SPACES);
  const cache = new Cache<string>(archive, 'pages', '1');
  const result = { contents: join(folder, CONTENTS_PAGE), failures: [] };
  if (ifStale && cache.get(SPACES, () => stampPages(archive)) === hashOfReadings(archive))
    return { ...result, changed: [], keptEdits: [] };

  const { renewPages } = await import('./render-pages.ts');
  return archive.withIndexLock(() => {
    const changes = renewPages(job, folder);
    cache.set(SPACES, stampPages(archive), hashOfReadings(archive));
    cache.save();
    return { ...result, ...changes };
  });
}

/** For a run that is no sync: what its threads cite must have a place in `account/` to link to. */
export async function writePagesIfCited(job: OfflineJob, uuids: Iterable<string>): Promise<JobResult> {
  const copies = [...uuids].map((uuid) => job.catalog.states.get(uuid)?.copy);
  return copies.some((copy) => copy?.cites || copy?.cited_items) ? writeSpacePages(job) : { failures: [] };
}

function stampPages(archive: Archive): Stamp {
  const folders = [
    SPACES,
    ...subfolders(archive.path(ACCOUNT_PAGES)).map((name) => join(ACCOUNT_PAGES, name)),
  ];
  const pages = folders.flatMap((folder) =>
    listNames(archive.path(folder)).map((name) => join(folder, name)),
  );
  return stampFiles(archive.root, pages, stampFile(spaceRecords(archive).path, stampIndex(archive)));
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
