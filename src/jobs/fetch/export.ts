import { readIntactLibrary } from '../../archive/account/library.ts';
import type { Written } from '../../archive/folder/locked-thread.ts';
import { ThreadWriter } from '../../archive/folder/thread-writer.ts';
import { type OnlineJob, openCatalog } from '../job.ts';
import { archiveThread } from './archive-thread.ts';

/** Archives one thread, whatever the state says about it. The reply alone decides whether anything changes. */
export async function exportThread(job: OnlineJob, uuid: string): Promise<Written> {
  const catalog = openCatalog(job);
  const library = readIntactLibrary(job.archive, job.session.account.key);
  const order = {
    uuid,
    staleRow: library?.threads.find((row) => row.entryUUID === uuid),
    effort: 'all' as const,
  };
  try {
    return await archiveThread(job, new ThreadWriter(catalog, job), order);
  } finally {
    await catalog.save();
  }
}
