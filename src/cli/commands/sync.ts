import { syncJson } from '../../core/json.ts';
import type { SyncOptions } from '../../jobs/sync/sync.ts';
import type { Context } from '../context.ts';
import { deletionLines } from '../deletion-summary.ts';
import { spacesLines } from '../space-summary.ts';
import { batchLines, closingLines } from './batch.ts';

export async function run(context: Context, flags: SyncOptions): Promise<void> {
  const result = await context.archive.sync(flags);
  const { deletions } = result;
  context.print(syncJson(context.archive.root, result), () => [
    ...batchLines(context, result),
    ...(deletions && (deletions.checked.length + deletions.remaining > 0 || flags.full || flags.checkDeleted)
      ? deletionLines(deletions.checked, deletions.remaining)
      : []),
    ...spacesLines(result),
    ...closingLines(result),
  ]);
  context.conclude(result);
}
