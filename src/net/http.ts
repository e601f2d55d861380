/** Plain HTTP from this process, through the proxy that the usual variables name. */
import type { LookupFunction } from 'node:net';
import { AppError } from '../base/errors.ts';
import { SECOND } from '../base/time.ts';
import type { HttpReply } from './route.ts';

const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];

/** After this much silence Node's own `fetch` gives up, whatever its caller is willing to wait. */
export const BUILT_IN_PATIENCE = 300 * SECOND;

interface FetchOptions {
  method?: string;
  headers: Record<string, string>;
  body?: string | undefined;
  signal: AbortSignal;
}

interface FetchedReply extends HttpReply {
  setCookies: string[];
}

/** Follows no redirect. */
export type Fetch = (url: URL, options: FetchOptions) => Promise<FetchedReply>;

type Send = (
  url: URL,
  init: FetchOptions & { redirect: 'manual' },
) => Promise<Pick<Response, 'status' | 'body'> & { headers: Pick<Headers, 'get' | 'getSetCookie'> }>;

interface Needs {
  /** No time limit but the caller's. */
  patient?: boolean;
  lookup?: LookupFunction | undefined;
}

/** Node's own `fetch` cannot be configured. The undici package, which it is made of, can, but is slow to load. */
export function createFetch({ patient, lookup }: Needs = {}): Fetch {
  const proxies = PROXY_VARIABLES.filter((name) => process.env[name]);
  let loading: Promise<Send> | undefined;
  return async (url, options) => {
    loading ??= patient || lookup || proxies.length > 0 ? configuredFetch(proxies, lookup) : builtInFetch();
    const { status, headers, body } = await (await loading)(url, { ...options, redirect: 'manual' });
    return { status, headers, setCookies: headers.getSetCookie(), body: body ?? new Blob([]).stream() };
  };
}

async function builtInFetch(): Promise<Send> {
  // Loaded first, since a changed flag makes V8 discard the compiled code that Node ships for it.
  new Headers();
  skipWasmOptimizer();
  return fetch;
}

async function configuredFetch(proxies: string[], lookup: LookupFunction | undefined): Promise<Send> {
  const undici = await import('undici');
  skipWasmOptimizer();
  const options = { headersTimeout: 0, bodyTimeout: 0, ...(lookup && { connect: { lookup } }) };
  try {
    // Without a tunnel for plain http, as other clients do: many proxies allow tunnels to port 443 only.
    const dispatcher =
      proxies.length > 0
        ? new undici.EnvHttpProxyAgent({ ...options, proxyTunnel: false })
        : new undici.Agent(options);
    return (url, init) => undici.fetch(url, { ...init, dispatcher });
  } catch (cause) {
    // The value may hold a password, so it is not shown.
    throw new AppError(`${proxies.join(' or ')} is not a proxy URL like http://host:port.`, { cause });
  }
}

/** The HTTP parser is WebAssembly. Optimizing it takes 90 ms and 40 MB, and the process cannot exit meanwhile. */
function skipWasmOptimizer(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--liftoff-only');
}
