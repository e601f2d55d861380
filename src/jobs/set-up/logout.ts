import { namedAccount } from '../../accounts/account.ts';
import { tabEdit } from '../../accounts/account-edits.ts';
import { editConfig } from '../../accounts/config-editor.ts';
import type { SessionOptions } from '../../accounts/connection.ts';
import { identityOf, savedOwnerOf } from '../../accounts/identity.ts';
import { noteSignOut, updateLogins } from '../../accounts/saved-logins.ts';
import { BrowserProfile } from '../../net/browser/profile.ts';

interface LogoutResult {
  /** Undefined when there was nothing to remove. */
  account: string | undefined;
  /** The config had the account use the user's own browser, and no longer does. */
  leftTab: boolean;
}

/** Removes an account's login and profile, and all that belongs to no account. */
export async function logOut(options: SessionOptions): Promise<LogoutResult> {
  const { stateFolder, config, account } = options;
  const owner = savedOwnerOf(
    account && identityOf(account, options) ? account : namedAccount(config, account),
    options,
  );
  await updateLogins(stateFolder, (logins) =>
    logins.filter((login) => login.owner && login.owner.id !== owner?.id),
  );
  const name = owner?.key ?? account ?? namedAccount(config, undefined);
  const leftTab = name !== undefined && config.accounts.get(name)?.transport === 'tab';
  if (leftTab) await editConfig(config, (current) => [tabEdit(current, name, false)]);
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
  return { account: leftTab ? name : owner?.key, leftTab };
}
