import { namedAccount } from '../../accounts/account.ts';
import { count } from '../../base/text.ts';
import { backfillSearchModes } from '../../jobs/backfill/search-mode.ts';
import type { Context } from '../context.ts';
import { figures, finish } from '../summary.ts';

export async function run(
  context: Context,
  { offline = false, limit = 0 }: { offline?: boolean; limit?: number },
): Promise<void> {
  const options = { account: namedAccount(context.archive.config, context.flags.account), offline, limit };
  const result = await context.archive.write((job) => backfillSearchModes(job, options));
  const { fromRaw, lookedUp, gone, remaining, reachedLimit } = result;
  finish(context, result, { from_raw: fromRaw, looked_up: lookedUp, gone, remaining }, () => [
    `Modes: ${figures({ 'from raw files': fromRaw, 'looked up': lookedUp, 'gone from Perplexity': gone })}.`,
    remaining > 0 && `${count(remaining, 'row')} still to look up online.`,
    reachedLimit && 'The limit is reached; run again to go on.',
  ]);
}
