/** How the service behaves. Each can be changed while the simulator runs. */
export const DEFAULT_SETTINGS = {
  /** The most rows in a page of any list, whatever `limit` asks for. */
  listPageCap: 100,
  /** The most entries in a page of a thread. */
  threadPageCap: 100,
  /** Whether the cursor of a thread leads on to an empty page, when its last page was full or not its first. */
  endsOnEmptyPage: true,
  /** Whether a request for the plain reply gets the schematized one. */
  plainIsBlocks: false,
  /** Whom Cloudflare stops. `direct` lets the requests of a browser through; `uncleared` only those with `cf_clearance`. */
  challenge: 'off' as 'off' | 'direct' | 'uncleared' | 'all',
  /** Which cookies prove a login. Clients disagree, so either reading can be chosen. */
  loginCookie: 'either' as 'either' | 'legacy' | 'per-account',
  /** Which logins the probe takes for signed out when `x-pplx-account` is missing. `per-account` spares a lone legacy cookie. */
  probeNeedsAccount: 'per-account' as 'per-account' | 'always' | 'never',
  /** Whether replies carry new login cookies. */
  rollCookies: true,
  /** Whether a login cookie stops working once it has been rolled. */
  oldCookiesDie: false,
  /** The account that a visitor of any page signs in to, as if by hand. */
  signInAs: undefined as string | undefined,
  /** Whether links to files are pointed at the simulator's file server. */
  rewriteLinks: true,
  /** Whether a broken answer stream can be taken up again. */
  reconnect: true,
  /** Milliseconds before each API reply. */
  latency: 0,
  /** Milliseconds by which the service's clock is ahead of this machine's. */
  clockOffset: 0,
  /** Whether a row's `query_count` is the number of turns. It was 1 in every captured row. */
  countsTurns: false,
  /** Whether a row's time is off its reply's by the thread's `rowOffset`. */
  rowTimesDiffer: true,
  /** Whether the rows of the list of spaces have an `instructions` key. */
  listsInstructions: true,
  /** What the other categories of notes do when one's cursor is sent. Nobody has seen it, so each can be chosen. */
  otherNoteCategories: 'restart' as 'restart' | 'end' | 'follow',
};

export type Settings = typeof DEFAULT_SETTINGS;
