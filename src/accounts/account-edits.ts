import type { Config } from './config.ts';
import type { ConfigEdit } from './config-editor.ts';
import type { SignedIn } from './login-search.ts';

/** The `[accounts.<key>]` table of a signed-in user. A display name that is set stays. */
export function accountEdit(config: Config, { key, user }: SignedIn): ConfigEdit {
  const displayName = config.accounts.get(key)?.displayName ?? (user.username.replace(/\p{Cc}/gu, '') || key);
  return {
    table: ['accounts', key],
    values: { display_name: displayName, email: user.email, user_id: user.id },
  };
}

/** Records whether the account's requests go through the user's own browser. */
export function tabEdit(config: Config, key: string, usesTab: boolean): ConfigEdit {
  const hasChanged = usesTab !== (config.accounts.get(key)?.transport === 'tab');
  return { table: ['accounts', key], values: hasChanged ? { transport: usesTab ? 'tab' : 'auto' } : {} };
}
