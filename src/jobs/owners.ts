import type { Config } from '../accounts/config.ts';

/** Names a thread's top folder after its author, else after `fallback`; a configured display name replaces either. */
export function ownerNamer(config: Config, fallback: string): (author: string | undefined) => string {
  return (author) => {
    const name = author || fallback;
    return config.accounts.get(name)?.displayName ?? name;
  };
}
