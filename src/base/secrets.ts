/** Takes logins out of messages. The patterns are ASCII, so they suit a log in any code page. */

export const REMOVED = '[removed]';

/** Earlier versions repeated the argument of these two flags, which may be anything and span lines. */
const COOKIES_ECHO =
  /The cookie file (?:(?!The cookie file ).)*? cannot be read\..*?(?= Sign in with `pplx-export login`|\n\d{4}-\d\d-\d\d |$)/gs;
const COOKIES_FROM_ECHO = /(--cookies-from takes one of [a-z, ]+), not ".*/g;

const COOKIE_NAME = String.raw`(?:__Secure-|__Host-|next-auth\.|cf_clearance|__cf_bm)[\w.-]{0,100}`;
/** As in a header, a Netscape file (whose tabs may have become spaces) and the two JSON forms. */
const BEFORE_VALUE = String.raw`="?|\t| +(?=[\w.%-]{24})|"\s*(?:,\s*"value"\s*)?:\s*"`;
const COOKIE_PAIR = new RegExp(String.raw`(${COOKIE_NAME}(?:${BEFORE_VALUE}))[^\s;"'[\\]+`, 'g');
/** A JWT or an encrypted one, such as the session token, whole or cut short. */
const TOKEN = /(?<![\w-])eyJ[\w-]{12,}(?:\.+[\w-]+)*/g;

export function withoutLoginSecrets(text: string): string {
  return text
    .replace(COOKIES_ECHO, 'The file given with --cookies could not be read.')
    .replace(COOKIES_FROM_ECHO, '$1.')
    .replace(COOKIE_PAIR, `$1${REMOVED}`)
    .replace(TOKEN, REMOVED);
}
