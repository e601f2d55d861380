/** `fetch` from the undici package. Node's own is made of it, but cannot be configured. */
import type { LookupFunction } from 'node:net';
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch } from 'undici';
import { PplxError } from '../base/errors.ts';
import type { Send } from './http.ts';

/** Has no time limit but the caller's. `proxies` names the proxy variables that are set. */
export function configuredFetch(proxies: string[], lookup: LookupFunction | undefined): Send {
  const options = { headersTimeout: 0, bodyTimeout: 0, ...(lookup && { connect: { lookup } }) };
  const dispatcher = proxies.length > 0 ? proxyAgent(proxies, options) : new Agent(options);
  return (url, init) => fetch(url, { ...init, dispatcher });
}

function proxyAgent(proxies: string[], options: Agent.Options): Dispatcher {
  try {
    // Without a tunnel for plain http, as other clients do: many proxies allow tunnels to port 443 only.
    return new EnvHttpProxyAgent({ ...options, proxyTunnel: false });
  } catch (cause) {
    // The value may hold a password, so it is not shown.
    throw new PplxError(`${proxies.join(' or ')} is not a proxy URL like http://host:port.`, { cause });
  }
}
