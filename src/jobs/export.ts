import { DamagedLibraryError, type LibraryRow, readLibrary } from '../archive/library.ts';
import type { Written } from '../archive/locked-thread.ts';
import { ThreadWriter } from '../archive/thread-writer.ts';
import { archiveThread } from './fetch-thread.ts';
import { type OnlineJob, openCatalog } from './job.ts';
import { checkOwner } from './refresh-library.ts';

/** Archives one thread, whatever the state says about it. The reply alone decides whether anything changes. */
export async function exportThread(job: OnlineJob, uuid: string): Promise<Written> {
  checkOwner(job);
  const catalog = openCatalog(job);
  const order = { uuid, staleRow: listedRow(job, uuid), insist: true };
  try {
    return await archiveThread(job, new ThreadWriter(catalog, job), order);
  } finally {
    await catalog.save();
  }
}

function listedRow({ archive, session }: OnlineJob, uuid: string): LibraryRow | undefined {
  try {
    return readLibrary(archive, session.account.key)?.threads.find((row) => row.entryUUID === uuid);
  } catch (error) {
    if (error instanceof DamagedLibraryError) return undefined;
    throw error;
  }
}
