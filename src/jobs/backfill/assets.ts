/** `assets-backfill`: writes out what the raw files hold, then fetches what the options allow. */

import { saveInlineFiles } from '../../archive/folder/changes.ts';
import { readStoredThread } from '../../archive/folder/stored-thread.ts';
import { DamagedThreadError } from '../../archive/folder/thread-replies.ts';
import { isGone } from '../../archive/state/thread-state.ts';
import type { Failure, JobResult, OfflineJob } from '../job.ts';
import { runOffline } from '../loops/offline.ts';
import { runStep } from '../loops/steps.ts';
import { runQueue } from '../queue/queue.ts';
import { surveyArchive } from '../report/survey.ts';
import { Tally } from '../tally.ts';
import { missingFileWorks } from './fetch-missing.ts';
import { hasOfflineWork, type MissingFiles, missingFilesOf } from './missing-files.ts';

export interface AssetOptions {
  fetchBlocks?: boolean;
  online?: boolean;
  /** For each phase. */
  limit?: number;
}

export interface BackfilledAssets extends JobResult {
  tally: Tally;
  /** Some of the failures are threads that cannot be read. */
  foundDamage: boolean;
  /** Threads with offline work beyond the limit. */
  remaining: number;
  /** Threads that still lack their details reply. */
  lackingBlocks: number;
  missingFiles: number;
}

export async function backfillAssets(
  job: OfflineJob,
  { fetchBlocks, online, limit }: AssetOptions,
): Promise<BackfilledAssets> {
  const tally = new Tally();
  const threads: MissingFiles[] = [];
  const damage: Failure[] = [];
  let due = 0;
  const { reports } = await surveyArchive(job);
  const folders = [...reports.keys()].flatMap((uuid) => job.catalog.folderOf(uuid) ?? []).sort();
  const { stoppedBy } = await runOffline(job, 'Extracting', folders, async (folder) => {
    try {
      const stored = readStoredThread(folder);
      const thread = missingFilesOf(stored);
      threads.push({
        ...thread,
        lacksBlocks: thread.lacksBlocks && !isGone(job.catalog.states.get(thread.uuid)),
      });
      if (!hasOfflineWork(stored) || ++due > (limit || due)) return;
      const written = await job.writer.exclusively(thread.uuid, (locked) =>
        locked.write({ saveFiles: saveInlineFiles }),
      );
      tally.addFiles(job, written);
    } catch (error) {
      if (!(error instanceof DamagedThreadError)) throw error;
      damage.push({ id: folder, title: '', reason: error.message });
    }
  });

  const result = { failures: [...damage], stoppedBy };
  const lackingBlocks = () => threads.filter((thread) => thread.lacksBlocks).length;
  const missingFiles = () => threads.reduce((sum, { links }) => sum + links.length, 0);
  if ((fetchBlocks && lackingBlocks() > 0) || (online && missingFiles() > 0)) {
    await runStep(result, () =>
      job.signIn(async (signedIn) => {
        const works = missingFileWorks(signedIn, tally, threads, { fetchBlocks, online, limit });
        const { failures, stoppedBy } = await runQueue(signedIn, works);
        return { failures: [...failures, ...tally.failures], stoppedBy };
      }),
    );
  }
  const left = {
    remaining: limit ? Math.max(0, due - limit) : 0,
    lackingBlocks: lackingBlocks(),
    missingFiles: missingFiles(),
  };
  return { ...result, ...left, tally, foundDamage: damage.length > 0 };
}
