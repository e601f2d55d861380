import { namedAccount } from '../../accounts/account.ts';
import type { SessionOptions } from '../../accounts/connection.ts';
import { identityOf, savedOwnerOf } from '../../accounts/identity.ts';
import { noteSignOut, updateLogins } from '../../accounts/saved-logins.ts';
import { BrowserProfile } from '../../net/browser/profile.ts';

/** Removes an account's login and profile, and all that belongs to no account. Returns whose login it was. */
export async function logOut(options: SessionOptions): Promise<string | undefined> {
  const { stateFolder, config, account } = options;
  const owner = savedOwnerOf(
    account && identityOf(account, options) ? account : namedAccount(config, account),
    options,
  );
  await updateLogins(stateFolder, (logins) =>
    logins.filter((login) => login.owner && login.owner.id !== owner?.id),
  );
  const name = owner?.key ?? account ?? config.defaultAccount;
  if (name) noteSignOut(stateFolder, name);
  const profiles = [
    BrowserProfile.ofUser(stateFolder, owner?.id),
    BrowserProfile.ofUser(stateFolder, undefined),
    BrowserProfile.forSigningIn(stateFolder),
  ];
  for (const profile of profiles) {
    await profile.acquire(options);
    profile.erase();
    profile.release();
  }
  return owner?.key;
}
