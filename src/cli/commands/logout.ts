import { logOut } from '../../jobs/set-up/logout.ts';
import type { Context } from '../context.ts';

export async function run(context: Context): Promise<void> {
  const account = await logOut(context.archive.sessionOptions());
  context.print({ account: account ?? null, removed: account !== undefined }, () => [
    account === undefined
      ? 'There is no saved login to remove.'
      : `The login and browser profile of ${account} are removed. The config and the archive stay.`,
  ]);
}
