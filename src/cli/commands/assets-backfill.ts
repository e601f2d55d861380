import { count } from '../../base/text.ts';
import { type AssetOptions, backfillAssets } from '../../jobs/backfill/assets.ts';
import type { Context } from '../context.ts';
import { DAMAGE_REMEDY, filesLine, finish, keptEditLines, remainingLine } from '../summary.ts';

export async function run(context: Context, flags: AssetOptions): Promise<void> {
  const result = await context.archive.write((job) => backfillAssets(job, flags));
  const { tally, remaining, lackingBlocks, missingFiles } = result;
  const { files, filesLost, updated, keptEdits } = tally;
  const json = {
    files,
    files_lost: filesLost,
    blocks_fetched: updated,
    kept_edits: keptEdits,
    lacking_blocks: lackingBlocks,
    missing_files: missingFiles,
    remaining,
  };
  const lines = () => [
    filesLine(tally),
    updated > 0 && `Fetched raw_blocks.json for ${count(updated, 'thread')}.`,
    ...keptEditLines(keptEdits),
    remainingLine(remaining, 'thread'),
    lackingBlocks > 0 &&
      `No raw_blocks.json yet in ${count(lackingBlocks, 'thread')}: use --fetch-blocks, as their account.`,
    missingFiles > 0 && `${count(missingFiles, 'file')} still to download: use --online, as their account.`,
  ];
  finish(context, result, json, lines, result.foundDamage ? DAMAGE_REMEDY : undefined);
}
