import { runSync, type SyncOptions } from '../../jobs/sync/sync.ts';
import type { Context } from '../context.ts';
import { deletionCounts, deletionLines } from '../deletion-summary.ts';
import { spacesJson, spacesLines } from '../space-summary.ts';
import { batchJson, batchLines, closingLines, withAccountRun } from './batch.ts';

export async function run(context: Context, flags: SyncOptions): Promise<void> {
  const result = await withAccountRun(context, (job) => runSync(job, flags));
  const { deletions } = result;
  const json = {
    ...batchJson(context, result),
    deletions: deletions ? { ...deletionCounts(deletions.checked), remaining: deletions.remaining } : null,
    spaces: spacesJson(result),
  };
  context.print(json, () => [
    ...batchLines(context, result),
    ...(deletions && (deletions.checked.length + deletions.remaining > 0 || flags.full || flags.checkDeleted)
      ? deletionLines(deletions.checked, deletions.remaining)
      : []),
    ...spacesLines(result),
    ...closingLines(result),
  ]);
  context.conclude(result);
}
