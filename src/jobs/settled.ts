/**
 * Most runs find nothing to do. A run that leaves nothing undone notes the versions of all that a plan is made
 * from, so that the next, while they are the same, need not read the state of every thread to learn that again.
 */
import { join } from 'node:path';
import type { Archive } from '../archive/archive.ts';
import { parentFolders } from '../archive/folders.ts';
import { BATCH_STATE, JOURNALS } from '../archive/layout.ts';
import { libraryPath, readLibrary } from '../archive/library.ts';
import { listNames, readJson, writeIfChanged } from '../base/files.ts';
import { shortHash, versionOfFiles } from '../base/hash.ts';
import { asNumber, asObject } from '../base/json.ts';
import { type OfflineJob, openCatalog } from './job.ts';
import { planBatch } from './plan.ts';

/** The number of archived threads, if it is known that the account's library holds none to fetch. */
export function settledThreads(archive: Archive, account: string): number | undefined {
  const note = asObject(readJson(notePath(archive, account)));
  const versions = planVersions(archive, account);
  return versions && note.versions === versions ? asNumber(note.threads) : undefined;
}

/** Plans afresh, since the run that calls this may have taken hours. */
export function noteIfSettled(job: OfflineJob, account: string): void {
  const { archive } = job;
  const versions = planVersions(archive, account);
  const rows = readLibrary(archive, account)?.threads ?? [];
  // With `full`, what would fall due on a later day counts as work too.
  const { work, skipped } = planBatch(account, rows, openCatalog(job).states, { full: true });
  if (!versions || work.length > 0) return;
  const threads = skipped.filter(({ action }) => action === 'done').length;
  writeIfChanged(notePath(archive, account), JSON.stringify({ versions, threads }));
}

/** Undefined while a write is under way or was cut short, when the state may be wrong. */
function planVersions(archive: Archive, account: string): string | undefined {
  if (listNames(archive.path(JOURNALS)).length > 0) return undefined;
  return versionOfFiles([
    libraryPath(archive, account),
    ...[BATCH_STATE, ...parentFolders(archive)].map((path) => archive.path(path)),
  ]);
}

function notePath(archive: Archive, account: string): string {
  return join(archive.stateFolder, 'settled', `${archive.id}-${shortHash(account)}`);
}
