import { logOut } from '../../jobs/set-up/logout.ts';
import { DEBUGGING_PAGE } from '../../net/tab/debuggable-browsers.ts';
import type { Context } from '../context.ts';

export async function run(context: Context): Promise<void> {
  const { account, leftTab } = await logOut(context.archive.sessionOptions());
  context.print({ account: account ?? null, removed: account !== undefined }, () => [
    account === undefined
      ? 'There is no saved login to remove.'
      : `The login and browser profile of ${account} are removed. The config and the archive stay.`,
    leftTab &&
      `Your own browser stays signed in, and is no longer used. Turn its debugging off at ${DEBUGGING_PAGE}.`,
  ]);
}
