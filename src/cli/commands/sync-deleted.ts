import { namedAccount } from '../../accounts/account.ts';
import { count, oneLine } from '../../base/text.ts';
import { deletionCounts } from '../../core/json.ts';
import { checkAccounts, findCandidates } from '../../jobs/sync/deletions.ts';
import type { Context } from '../context.ts';
import { deletionLines } from '../deletion-summary.ts';
import { finish } from '../summary.ts';

export function run(context: Context, { online, limit = 0 }: { online?: boolean; limit?: number }): unknown {
  const { archive, flags } = context;
  archive.storage.checkExists();
  const only = flags.account && namedAccount(archive.config, flags.account);
  return online ? check(context, only, limit) : list(context, only, limit);
}

async function list(context: Context, only: string | undefined, limit: number): Promise<void> {
  const all = await context.archive.run((job) => findCandidates(job, only));
  const candidates = all.slice(0, limit || undefined);
  context.print({ candidates, total: all.length }, () => [
    ...candidates.map(({ uuid, title }) => `${uuid} ${oneLine(title)}`),
    `${count(all.length, 'archived thread')} not in the last listing.`,
    'With --online the account is listed anew, and Perplexity is asked about each.',
  ]);
}

async function check(context: Context, only: string | undefined, limit: number): Promise<void> {
  const result = await context.archive.run((job) => checkAccounts(job, { only, limit }));
  const { checked, remaining, notListed } = result;
  finish(context, result, { ...deletionCounts(checked), checked, remaining, not_listed: notListed }, () => [
    ...deletionLines(checked, remaining),
    ...notListed.map((account) => `${account} was not listed anew: use --account ${account} to check it.`),
  ]);
}
