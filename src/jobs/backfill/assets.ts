/** `assets-backfill`: writes out what the raw files hold, then fetches what the options allow. */
import { type JobResult, type OfflineJob, openCatalog, type SignIn } from '../job.ts';
import { runStep } from '../loops/steps.ts';
import { Tally } from '../tally.ts';
import { extractAssets } from './assets-offline.ts';
import { AssetBackfill } from './assets-online.ts';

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
  signIn: SignIn,
  { fetchBlocks, online, limit }: AssetOptions,
): Promise<BackfilledAssets> {
  job.archive.checkExists();
  job.archive.prepareForWriting();
  const catalog = openCatalog(job);
  const tally = new Tally();
  const { gaps, ...result } = await extractAssets(job, catalog, tally, limit);
  const foundDamage = result.failures.length > 0;
  const lackingBlocks = () => gaps.filter((thread) => thread.lacksBlocks).length;
  const missingFiles = () => gaps.reduce((sum, { links }) => sum + links.length, 0);

  if ((fetchBlocks && lackingBlocks() > 0) || (online && missingFiles() > 0)) {
    await runStep(result, () =>
      signIn.asUsual(async (signedIn) => {
        const backfill = new AssetBackfill(signedIn, catalog, tally, gaps);
        if (fetchBlocks) await runStep(result, () => backfill.fetchBlocks(limit));
        if (online) await runStep(result, () => backfill.renewLinks(limit));
        return { failures: tally.failures };
      }),
    );
  }
  return { ...result, tally, foundDamage, lackingBlocks: lackingBlocks(), missingFiles: missingFiles() };
}
