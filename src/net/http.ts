/** Plain HTTP from this process, through the proxy that the usual variables name. */
import type { LookupFunction } from 'node:net';
import { Readable } from 'node:stream';
import { Agent, type Dispatcher, EnvHttpProxyAgent, type Response } from 'undici';
import { AppError } from '../base/errors.ts';
import type { HttpReply } from './route.ts';

const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];

export function createDispatcher(lookup?: LookupFunction): Dispatcher {
  // The watchdog decides when silence has lasted too long; a council can be silent beyond undici's limit.
  const options = { headersTimeout: 0, bodyTimeout: 0, ...(lookup && { connect: { lookup } }) };
  const variables = PROXY_VARIABLES.filter((name) => process.env[name]);
  if (variables.length === 0) return new Agent(options);
  try {
    // Without a tunnel for plain http, as other clients do: many proxies allow tunnels to port 443 only.
    return new EnvHttpProxyAgent({ ...options, proxyTunnel: false });
  } catch (cause) {
    // The value may hold a password, so it is not shown.
    throw new AppError(`${variables.join(' or ')} is not a proxy URL like http://host:port.`, { cause });
  }
}

export function toReply({ status, headers, body }: Response): HttpReply {
  return { status, headers, body: body ?? Readable.from([]) };
}
