/** Reads the service's cookies from the browsers that the user browses with. */
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ALL_PROFILES, type GetCookiesOptions, getCookies } from '@steipete/sweet-cookie';
import { describeError, UsageError } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';
import { cookiesOfService, type FoundCookie } from './cookie-file.ts';
import { candidatesIn, type Offer } from './cookies.ts';

type Store = Pick<GetCookiesOptions, 'browsers' | 'chromiumBrowser'> & {
  /** The default profile, on the systems where the library does not know it. */
  folder?: Partial<Record<NodeJS.Platform, string>>;
};

const STORES: Record<string, Store> = {
  edge: { browsers: ['edge'] },
  chrome: { browsers: ['chrome'], chromiumBrowser: 'chrome' },
  firefox: { browsers: ['firefox'] },
  safari: { browsers: ['safari'] },
  chromium: {
    browsers: ['chrome'],
    chromiumBrowser: 'chromium',
    folder: { win32: 'AppData/Local/Chromium/User Data/Default' },
  },
  brave: {
    browsers: ['chrome'],
    chromiumBrowser: 'brave',
    folder: { win32: 'AppData/Local/BraveSoftware/Brave-Browser/User Data/Default' },
  },
  opera: {
    browsers: ['chrome'],
    chromiumBrowser: 'chromium',
    folder: {
      linux: '.config/opera/Default',
      darwin: 'Library/Application Support/com.operasoftware.Opera/Default',
      win32: 'AppData/Roaming/Opera Software/Opera Stable/Default',
    },
  },
  vivaldi: {
    browsers: ['chrome'],
    folder: {
      linux: '.config/vivaldi/Default',
      darwin: 'Library/Application Support/Vivaldi/Default',
      win32: 'AppData/Local/Vivaldi/User Data/Default',
    },
  },
};

/** In the order in which they are searched. */
export const BROWSER_NAMES = Object.keys(STORES);

export interface StoreContent {
  offers: Offer[];
  /** Why cookies may be missing. */
  problems: string[];
}

/** `browser` is a name, or a name and a profile: `chrome:Profile 1`, `chromium:/path/to/Default`. */
export async function readBrowserStore(browser: string, origin: string): Promise<StoreContent> {
  const [, name = '', chosenProfile] = /^([^:]*)(?::(.+))?$/.exec(browser) ?? [];
  const store = new Map(Object.entries(STORES)).get(name.toLowerCase());
  if (!store)
    throw new UsageError(
      `--cookies-from takes one of ${BROWSER_NAMES.join(', ')}. For a cookie file, use --cookies.`,
    );
  const { folder, ...selection } = store;
  const defaultProfile = folder?.[process.platform];
  const profile = chosenProfile ?? (defaultProfile ? join(homedir(), defaultProfile) : ALL_PROFILES);
  const { cookies, warnings } = await getCookies({ ...selection, url: origin, profile }).catch((error) => ({
    cookies: [],
    warnings: [describeError(error)],
  }));

  // Each profile has logins of its own, whose cookies must not be mixed.
  const profiles = new Map<string, FoundCookie[]>();
  for (const { name, value, domain = '', source } of cookies) {
    const id = source?.storeId ?? source?.profile ?? '';
    profiles.set(id, [...(profiles.get(id) ?? []), { name, value, domain }]);
  }
  const offers = [...profiles.values()].flatMap((found) => candidatesIn(cookiesOfService(found, origin)));
  return {
    offers: offers.map((offer) => ({ ...offer, browser })),
    problems: [...new Set(warnings)].map((warning) => oneLine(warning, 200)),
  };
}
