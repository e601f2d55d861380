/** `assets-backfill`: writes out what the raw files hold, then fetches what the options allow. */
import { isGone } from '../../archive/state/thread-state.ts';
import { compareText } from '../../base/text.ts';
import type { JobResult, OfflineJob } from '../job.ts';
import { runOffline, runOnEveryCore } from '../loops/offline.ts';
import { runStep } from '../loops/steps.ts';
import { Tally } from '../tally.ts';
import { AssetBackfill } from './assets-online.ts';
import { type MissingFiles, missingFilesTask } from './missing-files.ts';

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
  /** Threads that still lack their second reply. */
  lackingBlocks: number;
  missingFiles: number;
}

export async function backfillAssets(
  job: OfflineJob,
  { fetchBlocks, online, limit }: AssetOptions,
): Promise<BackfilledAssets> {
  const tally = new Tally();
  const result: JobResult = { failures: [] };
  const threads = (await runStep(result, () => findMissingFiles(job)))?.threads ?? [];
  const foundDamage = result.failures.length > 0;
  const due = threads.filter(({ offlineWork }) => offlineWork);
  let remaining = due.length;
  await runStep(result, () =>
    runOffline(job, 'Extracting', due.slice(0, limit || undefined), async ({ uuid }) => {
      const written = await job.writer.exclusively(uuid, (thread) =>
        thread.revise((stored, saver) => saver.saveInline(stored.thread.files)),
      );
      tally.addFiles(job, written);
      remaining--;
    }),
  );

  const lackingBlocks = () => threads.filter((thread) => thread.lacksBlocks).length;
  const missingFiles = () => threads.reduce((sum, { links }) => sum + links.length, 0);
  if ((fetchBlocks && lackingBlocks() > 0) || (online && missingFiles() > 0)) {
    await runStep(result, () =>
      job.signIn(async (signedIn) => {
        const backfill = new AssetBackfill(signedIn, tally, threads);
        if (fetchBlocks) await runStep(result, () => backfill.fetchBlocks(limit));
        if (online) await runStep(result, () => backfill.renewLinks(limit));
        return { failures: tally.failures };
      }),
    );
  }
  return {
    ...result,
    tally,
    foundDamage,
    remaining,
    lackingBlocks: lackingBlocks(),
    missingFiles: missingFiles(),
  };
}

/** The threads that lack something, in path order. One that cannot be read is a failure. */
async function findMissingFiles(job: OfflineJob): Promise<JobResult & { threads: MissingFiles[] }> {
  const { archive, catalog } = job;
  const { threads, failures }: JobResult & { threads: MissingFiles[] } = { threads: [], failures: [] };
  await runOnEveryCore(job, {
    ...{ label: 'Looking for missing files', folders: catalog.folders() },
    ...{ task: missingFilesTask, shared: { root: archive.root } },
    onOutcome(outcome) {
      if ('damage' in outcome)
        return failures.push({ id: archive.path(outcome.folder), title: '', reason: outcome.damage });
      outcome.lacksBlocks &&= !isGone(catalog.states.get(outcome.uuid));
      return (
        (outcome.offlineWork || outcome.lacksBlocks || outcome.links.length > 0) && threads.push(outcome)
      );
    },
  });
  return { threads: threads.sort((left, right) => compareText(left.folder, right.folder)), failures };
}
