/** Keeps `spaces/` current. Most syncs leave it as it is, and never load the code that renders it. */
import { join } from 'node:path';
import { spaceRecords } from '../../archive/account/space-records.ts';
import type { Archive } from '../../archive/archive.ts';
import { SPACES } from '../../archive/layout.ts';
import { takeFingerprint } from '../../archive/state/fingerprint.ts';
import { listNames, readText, writeIfChanged } from '../../base/files.ts';
import { versionOfFiles } from '../../base/hash.ts';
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
  const stampPath = archive.stateFile('space-pages');
  const result = { contents: join(folder, CONTENTS_PAGE), failures: [] };
  if (ifStale && readText(stampPath) === versionOfPages(archive))
    return { ...result, changed: [], keptEdits: [] };

  const { renewPages } = await import('./render-pages.ts');
  return archive.withIndexLock(() => {
    const changes = renewPages(job, folder);
    writeIfChanged(stampPath, versionOfPages(archive));
    return { ...result, ...changes };
  });
}

function versionOfPages(archive: Archive): string {
  const pages = listNames(archive.path(SPACES)).map((name) => archive.path(SPACES, name));
  return JSON.stringify([takeFingerprint(archive), versionOfFiles([spaceRecords(archive).path, ...pages])]);
}
