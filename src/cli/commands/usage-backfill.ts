import { count } from '../../base/text.ts';
import { backfillUsage } from '../../jobs/backfill/usage.ts';
import type { Context } from '../context.ts';
import { finish, remainingLine } from '../summary.ts';

const CENTS_A_DOLLAR = 100;

export async function run(context: Context, flags: { limit?: number }): Promise<void> {
  context.archive.storage.checkExists();
  const result = await context.archive.online((job) => backfillUsage(job, flags.limit));
  const { path, fetched, unobtainable, remaining, totalCents } = result;
  finish(context, result, { path, fetched, unobtainable, remaining, total_cents: totalCents }, () => [
    `${count(fetched, 'figure')} fetched. In all: $${(totalCents / CENTS_A_DOLLAR).toFixed(2)} of credits.`,
    unobtainable > 0 &&
      `No figure for ${count(unobtainable, 'thread')} that Perplexity cannot be asked about.`,
    remainingLine(remaining, 'thread'),
    `Usage: ${path}`,
  ]);
}
