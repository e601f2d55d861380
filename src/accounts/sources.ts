/** Where logins come from: a cookie file, a named browser, or any browser that is installed. */

import { describeError, SignInError, UsageError } from '../base/errors.ts';
import { warn } from '../base/events.ts';
import { decodeUserText, namesFile, readUserText } from '../base/files.ts';
import { REMOVED } from '../base/secrets.ts';
import { expandHome } from '../base/user-folders.ts';
import type { SessionOptions } from './connection.ts';
import { cookiesOfService, parseCookieFile } from './cookie-file.ts';
import { ACCOUNT_TOKEN, candidatesIn, type Offer, SESSION_TOKEN } from './cookies.ts';
import { readSecretInput } from './secret-input.ts';

export interface Source {
  /** How messages name it, after "The login in". */
  label: string;
  offers: Offer[];
}

/** The source that a flag names, if one does. */
export async function namedSource(options: SessionOptions): Promise<Source | undefined> {
  const { cookiesFile, cookiesFrom, target } = options;
  if (cookiesFrom !== undefined) {
    const { readBrowserStore } = await import('./browser-stores.ts');
    const { offers, problems } = await readBrowserStore(cookiesFrom, target.origin, options);
    if (offers.length > 0) return { label: cookiesFrom, offers };
    const cause = problems.join(' ') || 'It is not signed in to Perplexity.';
    // What follows the browser's name may be pasted cookies, unless it is a path.
    const [browser, profile] = cookiesFrom.split(/:(.+)/s);
    const message =
      profile && !namesFile(profile)
        ? `that profile of ${browser}: ${cause.replaceAll(profile, REMOVED)}`
        : `${cookiesFrom}: ${cause}`;
    throw new SignInError(`No login could be read from ${message}`);
  }
  return cookiesFile === undefined ? undefined : fileSource(cookiesFile, options);
}

/** Opens one store at a time, since each may ask the user for a keychain password. */
export async function* browserSources(
  { target, report, attended }: SessionOptions,
  only?: string,
): AsyncGenerator<Source> {
  const { BROWSER_NAMES, readBrowserStore } = await import('./browser-stores.ts');
  for (const browser of only ? [only] : BROWSER_NAMES) {
    const { offers, problems } = await readBrowserStore(browser, target.origin, { attended });
    if (offers.length > 0) yield { label: browser, offers };
    else {
      for (const problem of problems) {
        const text = `${browser}: ${problem}`;
        if (/not found/i.test(problem)) report({ type: 'trace', text });
        else warn({ report }, text);
      }
    }
  }
}

/** The argument may be the secret itself, in any form, so no message repeats it. */
function noSuchFile(argument: string): Error {
  return /__Secure-|^eyJ|^\s*[[{]|\n/.test(argument)
    ? new UsageError('--cookies takes the name of a file, not the cookies. To paste them, use --cookies -.')
    : new SignInError(
        '--cookies: there is no such file. Its name is not repeated, in case it is the login itself. ' +
          'To paste cookies, use --cookies -.',
      );
}

async function fileSource(path: string, options: SessionOptions): Promise<Source> {
  if (!path) throw new UsageError('--cookies needs the name of a file, or - for standard input.');
  if (path !== '-' && !namesFile(path)) throw noSuchFile(path);
  const label = path === '-' ? 'standard input' : path;
  let text: string;
  try {
    text =
      path === '-' ? decodeUserText(await readSecretInput(options), 'It') : readUserText(expandHome(path));
  } catch (error) {
    throw new SignInError(
      `The cookies in ${label} cannot be read. ${describeError(error).replace(/\.?$/, '.')}`,
    );
  }

  const found = parseCookieFile(text);
  const cookies = cookiesOfService(found ?? [], options.target.origin);
  const offers = candidatesIn(cookies);
  if (offers.length > 0) return { label, offers };
  const refusal = (cause: string) => new SignInError(`There is no login in ${label}: ${cause}.`);
  if (!text.trim()) throw refusal('it is empty');
  if (!found) throw refusal('it is not valid JSON');
  if (found.length === 0)
    throw refusal('it is not a Netscape cookie file, JSON or a Cookie header, in UTF-8');
  if (cookies.length === 0) throw refusal('it holds no usable cookie of perplexity.ai');
  throw refusal(
    `the cookie ${ACCOUNT_TOKEN}<user id> or ${SESSION_TOKEN} is missing or cut short. Export while signed in, with HttpOnly cookies`,
  );
}
