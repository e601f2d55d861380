import { namedAccount } from '../../accounts/account.ts';
import { listedAccounts } from '../../archive/library.ts';
import { count, oneLine } from '../../base/text.ts';
import { type OnlineJob, openCatalog } from '../../jobs/job.ts';
import { refreshLibrary } from '../../jobs/refresh-library.ts';
import { runStep } from '../../jobs/steps.ts';
import { checkCandidates, type DeletionCheck, findCandidates } from '../../jobs/sync-deleted.ts';
import type { Context } from '../context.ts';
import { deletionCounts, deletionLines } from '../deletion-summary.ts';
import { finish } from '../summary.ts';
import { asOtherAccount, online } from '../upkeep.ts';

export function run(context: Context, flags: { online?: boolean; limit?: number }): unknown {
  context.archive.checkExists();
  return flags.online ? check(context, flags.limit) : list(context, flags.limit);
}

function list(context: Context, limit = 0): void {
  const all = candidatesOf(context);
  const candidates = all.slice(0, limit || undefined);
  context.print({ candidates, total: all.length }, () => [
    ...candidates.map(({ uuid, title }) => `${uuid} ${oneLine(title)}`),
    `${count(all.length, 'archived thread')} not in the last listing.`,
    'With --online the account is listed anew, and Perplexity is asked about each.',
  ]);
}

/** The signed-in account first; then, unless one was named, each other that has candidates. */
async function check(context: Context, limit = 0): Promise<void> {
  const result: DeletionCheck = { checked: [], remaining: 0, failures: [] };
  const attempts = () => result.checked.length + result.failures.length;
  const notListed = new Set(context.flags.account ? [] : listedAccounts(context.archive));
  const checkAccount = async (job: OnlineJob) => {
    await refreshLibrary(job, { full: true });
    notListed.delete(job.session.account.key);
    const own = await checkCandidates(job, openCatalog(job), limit && limit - attempts());
    result.checked.push(...own.checked);
    result.remaining += own.remaining;
    return own;
  };

  const first = await online(context, async (job) => {
    const { failures, stoppedBy } = await checkAccount(job);
    Object.assign(result, { failures, stoppedBy });
    return job.session.account.key;
  });
  const others = candidatesOf(context)
    .map(({ account }) => account)
    .filter((account) => account !== first);
  for (const account of new Set(others)) {
    const hasRoom = !result.stoppedBy && (!limit || attempts() < limit);
    if (hasRoom && context.config.accounts.has(account))
      await runStep(result, () => asOtherAccount(context, account, checkAccount));
    else result.remaining += others.filter((other) => other === account).length;
  }
  const { checked, remaining } = result;
  finish(
    context,
    result,
    { ...deletionCounts(checked), checked, remaining, not_listed: [...notListed] },
    () => [
      ...deletionLines(checked, remaining),
      ...[...notListed].map(
        (account) => `${account} was not listed anew: use --account ${account} to check it.`,
      ),
    ],
  );
}

function candidatesOf({ offlineJob, config, flags }: Context) {
  const named = flags.account && namedAccount(config, flags.account);
  const candidates = findCandidates(offlineJob, openCatalog(offlineJob));
  return candidates.filter(({ account }) => account === (named ?? account));
}
