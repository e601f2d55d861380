/** Plain HTTP from this process, through the proxy that the usual variables name. */
import type { LookupFunction } from 'node:net';
import { SECOND } from '../base/time.ts';
import type { HttpReply } from './route.ts';

const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];

/** After this much silence Node's own `fetch` gives up, whatever its caller is willing to wait. */
export const BUILT_IN_TIMEOUT = 300 * SECOND;

interface FetchOptions {
  method?: string;
  headers: Record<string, string>;
  body?: string | Blob | undefined;
  signal: AbortSignal;
}

interface FetchedReply extends HttpReply {
  setCookies: string[];
}

/** Follows no redirect. */
export type Fetch = (url: URL, options: FetchOptions) => Promise<FetchedReply>;

export type Send = (
  url: URL,
  init: FetchOptions & { redirect: 'manual' },
) => Promise<{
  status: number;
  headers: Pick<Headers, 'get' | 'getSetCookie'>;
  body: HttpReply['body'] | null;
}>;

interface FetchNeeds {
  /** No time limit but the caller's. */
  untimed?: boolean;
  lookup?: LookupFunction | undefined;
}

export function createFetch(needs: FetchNeeds = {}): Fetch {
  let loading: Promise<Send> | undefined;
  return async (url, options) => {
    loading ??= loadSender(needs);
    const send = await loading;
    const { status, headers, body } = await send(url, { ...options, redirect: 'manual' });
    return { status, headers, setCookies: headers.getSetCookie(), body: body ?? new Blob([]).stream() };
  };
}

/** Node's own `fetch` where it will do, since the other takes longer to load than a small sync takes to run. */
async function loadSender({ untimed, lookup }: FetchNeeds): Promise<Send> {
  const proxies = PROXY_VARIABLES.filter((name) => process.env[name]);
  const isSpecial = untimed || lookup || proxies.length > 0;
  return isSpecial ? (await import('./configured-fetch.ts')).configuredFetch(proxies, lookup) : fetch;
}
