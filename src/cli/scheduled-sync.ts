/** What `sync --scheduled` adds for a run that nobody watches: a wait for the network, and a call for help. */
import { namedAccount } from '../accounts/account.ts';
import { describeError } from '../base/errors.ts';
import { callForAttention, type RunOutcome } from '../jobs/schedule/attention.ts';
import { refuseTabFlag, tabNotice, tabRunError, usesTab } from '../jobs/schedule/tab-accounts.ts';
import { Clock } from '../net/clock.ts';
import { waitForNetwork } from '../net/reachable.ts';
import type { Context } from './context.ts';

/** Those of `accounts` that can be synced with nobody there. The others are named. */
export function unattendedAccounts({ archive, flags, progress }: Context, accounts: string[]): string[] {
  const leftOut = accounts.filter((account) => usesTab(archive.config, account, flags));
  if (leftOut.length === 0) return accounts;
  if (leftOut.length === accounts.length) throw tabRunError(leftOut);
  progress.say(tabNotice(leftOut), 'WARNING');
  return accounts.filter((account) => !leftOut.includes(account));
}

export async function runScheduled(
  context: Context,
  { allAccounts }: { allAccounts?: boolean },
  sync: () => Promise<RunOutcome[]>,
): Promise<void> {
  const { progress, flags, signal } = context;
  const notify = (outcomes: RunOutcome[]) =>
    signal.aborted ||
    callForAttention(
      progress,
      `${flags.out} ${flags.account}`,
      outcomes,
      () => context.archive.storage,
    ).catch((error) =>
      progress.say(`The note of this run was not saved: ${describeError(error)}`, 'WARNING'),
    );
  let { account } = flags;
  try {
    await context.archive.run(({ archive, config, target, report }) => {
      progress.say(`Scheduled sync of ${archive.root}`);
      if (!allAccounts) account = namedAccount(config(), account);
      refuseTabFlag(flags);
      if (!allAccounts && account && usesTab(config(), account, flags)) throw tabRunError([account]);
      // Nobody would notice that a moved archive was being fetched all over again.
      archive.checkExists();
      const { origin, timeScale } = target();
      return waitForNetwork(origin, { clock: new Clock(timeScale), signal, report });
    });
    await notify(await sync());
  } catch (error) {
    await notify([{ account, error }]);
    throw error;
  }
}
