/** How the service behaves. Each can be changed while the simulator runs. */
export interface Settings {
  /** The most rows in a page of any list, whatever `limit` asks for. */
  listPageCap: number;
  /** The most entries in a page of a thread. */
  threadPageCap: number;
  /** Whether a row's `has_next_page` is right, rather than always true. */
  truthfulNextPage: boolean;
  /** Whom Cloudflare stops. `direct` lets the requests of a browser through. */
  challenge: 'off' | 'direct' | 'all';
  /** Which cookies prove a login. Clients disagree, so either reading can be chosen. */
  loginCookie: 'either' | 'legacy' | 'per-account';
  /** Whether replies carry new login cookies. */
  rollCookies: boolean;
  /** Whether a login cookie stops working once it has been rolled. */
  oldCookiesDie: boolean;
  /** The account that a visitor of any page signs in to, as if by hand. */
  signInAs: string | undefined;
  /** Whether links to files are pointed at the simulator's file server. */
  rewriteLinks: boolean;
  /** In milliseconds. */
  linkLifetime: number;
  /** Whether a broken answer stream can be taken up again. */
  reconnect: boolean;
  /** Milliseconds before each API reply. */
  latency: number;
  /** Milliseconds by which the service's clock is ahead of this machine's. */
  clockOffset: number;
  /** Whether the rows of the list of spaces have an `instructions` key. */
  listsInstructions: boolean;
}

export const DEFAULT_SETTINGS: Settings = {
  listPageCap: 100,
  threadPageCap: 100,
  truthfulNextPage: false,
  challenge: 'off',
  loginCookie: 'either',
  rollCookies: true,
  oldCookiesDie: false,
  signInAs: undefined,
  rewriteLinks: true,
  linkLifetime: Number.POSITIVE_INFINITY,
  reconnect: true,
  latency: 0,
  clockOffset: 0,
  listsInstructions: true,
};
