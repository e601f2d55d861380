/** Reads the service's cookies from the browsers that the user browses with. */
import { join } from 'node:path';
import { ALL_PROFILES, type GetCookiesOptions, getCookies } from '@steipete/sweet-cookie';
import { describeError, UsageError } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';
import { MINUTE } from '../base/time.ts';
import { type BrowserName, dataFoldersOf, permissionAdvice } from '../net/browser/data-folders.ts';
import { cookiesOfService, type FoundCookie } from './cookie-file.ts';
import { candidatesIn, type Offer } from './cookies.ts';

/** Long enough to read the system's prompt and type a password. */
const TIME_FOR_KEYCHAIN = 2 * MINUTE;
/** The library leaves out partitioned cookies, such as Cloudflare's, and says so. No login is among them. */
const HARMLESS_WARNING = /partitioned/;

type Store = Pick<GetCookiesOptions, 'browsers' | 'chromiumBrowser'> & {
  /** On these systems the library does not know the browser's folder, and would look in Chrome's. */
  unknownOn?: { browser: BrowserName; systems: NodeJS.Platform[] };
};

const EVERYWHERE: NodeJS.Platform[] = ['linux', 'darwin', 'win32'];
const STORES: Record<string, Store> = {
  edge: { browsers: ['edge'] },
  chrome: { browsers: ['chrome'], chromiumBrowser: 'chrome' },
  firefox: { browsers: ['firefox'] },
  safari: { browsers: ['safari'] },
  chromium: {
    browsers: ['chrome'],
    chromiumBrowser: 'chromium',
    unknownOn: { browser: 'Chromium', systems: ['win32'] },
  },
  brave: {
    browsers: ['chrome'],
    chromiumBrowser: 'brave',
    unknownOn: { browser: 'Brave', systems: ['win32'] },
  },
  opera: {
    browsers: ['chrome'],
    chromiumBrowser: 'chromium',
    unknownOn: { browser: 'Opera', systems: EVERYWHERE },
  },
  vivaldi: { browsers: ['chrome'], unknownOn: { browser: 'Vivaldi', systems: EVERYWHERE } },
};

/** In the order in which they are searched. */
export const BROWSER_NAMES = Object.keys(STORES);

export interface StoreContent {
  offers: Offer[];
  /** Why cookies may be missing. */
  problems: string[];
}

/** `browser` is a name, or a name and a profile: `chrome:Profile 1`, `chromium:/path/to/Default`. */
export async function readBrowserStore(
  browser: string,
  origin: string,
  { attended = false } = {},
): Promise<StoreContent> {
  const [, name = '', chosenProfile] = /^([^:]*)(?::(.+))?$/.exec(browser) ?? [];
  const store = new Map(Object.entries(STORES)).get(name.toLowerCase());
  if (!store)
    throw new UsageError(
      `--cookies-from takes one of ${BROWSER_NAMES.join(', ')}. For a cookie file, use --cookies.`,
    );
  const { unknownOn, ...selection } = store;
  const isPath = /[\\/]/.test(chosenProfile ?? '');
  const profile: GetCookiesOptions['profile'] =
    unknownOn?.systems.includes(process.platform) && !isPath
      ? join(dataFoldersOf(unknownOn.browser)[0], chosenProfile ?? 'Default')
      : (chosenProfile ?? ALL_PROFILES);
  const request: GetCookiesOptions = {
    ...selection,
    url: origin,
    profile,
    ...(attended && { timeoutMs: TIME_FOR_KEYCHAIN }),
  };
  const { cookies, warnings } = await getCookies(request).catch((error) => ({
    cookies: [],
    warnings: [describeError(error)],
  }));

  // Each profile has logins of its own, whose cookies must not be mixed.
  const profiles = new Map<string, FoundCookie[]>();
  for (const { name, value, domain = '', source } of cookies) {
    const id = JSON.stringify([source?.storeId, source?.profile]);
    profiles.set(id, [...(profiles.get(id) ?? []), { name, value, domain }]);
  }
  const offers = [...profiles.values()].flatMap((found) => candidatesIn(cookiesOfService(found, origin)));
  return {
    offers: offers.map((offer) => ({ ...offer, browser })),
    problems: [...new Set(warnings)].filter((warning) => !HARMLESS_WARNING.test(warning)).map(explained),
  };
}

function explained(warning: string): string {
  const isDenied = /permission denied|not permitted|EPERM|EACCES/i.test(warning);
  return oneLine(warning, 200) + (isDenied ? permissionAdvice() : '');
}
