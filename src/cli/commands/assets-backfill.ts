import { count } from '../../base/text.ts';
import { extractAssets } from '../../jobs/backfill/assets-offline.ts';
import { AssetBackfill } from '../../jobs/backfill/assets-online.ts';
import { openCatalog } from '../../jobs/job.ts';
import { runStep } from '../../jobs/steps.ts';
import { Tally } from '../../jobs/tally.ts';
import type { Context } from '../context.ts';
import { DAMAGE_REMEDY, filesLine, finish, keptEditLines, remainingLine } from '../summary.ts';
import { online } from '../upkeep.ts';

interface Flags {
  fetchBlocks?: boolean;
  online?: boolean;
  limit?: number;
}

export async function run(context: Context, flags: Flags): Promise<void> {
  const job = context.offlineJob;
  job.archive.checkExists();
  job.archive.prepareForWriting();
  const catalog = openCatalog(job);
  const tally = new Tally();
  const result = await extractAssets(job, catalog, tally, flags.limit);
  const { gaps } = result;
  const remedy = result.failures.length > 0 ? DAMAGE_REMEDY : undefined;
  const lacksBlocks = () => gaps.filter((thread) => thread.lacksBlocks).length;
  const missingFiles = () => gaps.reduce((sum, { links }) => sum + links.length, 0);

  if ((flags.fetchBlocks && lacksBlocks() > 0) || (flags.online && missingFiles() > 0)) {
    await runStep(result, () =>
      online(context, async (signedIn) => {
        const backfill = new AssetBackfill(signedIn, catalog, tally, gaps);
        if (flags.fetchBlocks) await runStep(result, () => backfill.fetchBlocks(flags.limit));
        if (flags.online) await runStep(result, () => backfill.renewLinks(flags.limit));
        return { failures: tally.failures };
      }),
    );
  }

  const { files, filesLost, updated, keptEdits } = tally;
  const { remaining } = result;
  const json = {
    ...{ files, files_lost: filesLost, blocks_fetched: updated, kept_edits: keptEdits },
    ...{ lacking_blocks: lacksBlocks(), missing_files: missingFiles(), remaining },
  };
  const lines = () => [
    filesLine(tally),
    updated > 0 && `Fetched raw_blocks.json for ${count(updated, 'thread')}.`,
    ...keptEditLines(keptEdits),
    remainingLine(remaining, 'thread'),
    json.lacking_blocks > 0 &&
      `No raw_blocks.json yet in ${count(json.lacking_blocks, 'thread')}: use --fetch-blocks, as their account.`,
    json.missing_files > 0 &&
      `${count(json.missing_files, 'file')} still to download: use --online, as their account.`,
  ];
  finish(context, result, json, lines, remedy);
}
