/** Sends a file to one of the service's file hosts: no cookies, https only, never a private address. */
import { json as readJson } from 'node:stream/consumers';
import { MINUTE } from '../base/time.ts';
import type { WaitContext } from './clock.ts';
import { isAllowedFileHost, lookUpPublicAddress } from './downloader.ts';
import { BadReplyError, TransientError } from './errors.ts';
import { createFetch } from './http.ts';
import { withinLimit } from './size-limit.ts';
import { Watchdog } from './watchdog.ts';

/** The host says nothing until it has the whole file, which takes a while on a slow line. */
const UPLOAD_TIMEOUT = 15 * MINUTE;
const MAX_REPLY_BYTES = 1e6;

export interface UploadOptions extends WaitContext {
  /** With a simulator, files go to loopback and nowhere else. */
  simulated: boolean;
}

/** One attempt, which follows no redirect. Gives the reply's JSON, if it has any. */
export async function postForm(link: string, form: FormData, options: UploadOptions): Promise<unknown> {
  const { simulated, report } = options;
  const url = URL.parse(link);
  if (!url || !isAllowedFileHost(url, simulated))
    throw new BadReplyError('the place named for the file is not a public https address');
  // Encoded beforehand, since storage hosts refuse a body whose length is not announced.
  const encoded = new Response(form);
  const headers = { 'content-type': encoded.headers.get('content-type') ?? '' };
  const body = await encoded.blob();
  const send = createFetch({ lookup: simulated ? undefined : lookUpPublicAddress });
  const watchdog = new Watchdog(options, { timeout: UPLOAD_TIMEOUT, waitingFor: 'the upload' });
  try {
    const reply = await watchdog.await(send(url, { method: 'POST', headers, body, signal: watchdog.signal }));
    const { status } = reply;
    report({ type: 'trace', text: `POST ${url.origin}${url.pathname}: HTTP ${status}` });
    const Failure = status === 429 || status >= 500 ? TransientError : BadReplyError;
    if (status >= 300) throw new Failure(`HTTP ${status} from ${url.host}`, { status });
    if (!reply.headers.get('content-type')?.includes('json')) return undefined;
    const unreadable = () => new BadReplyError(`the reply of ${url.host} cannot be read`);
    const bytes = withinLimit({ ...reply, body: watchdog.watch(reply.body) }, MAX_REPLY_BYTES, unreadable);
    return await readJson(bytes).catch((error) => {
      throw error instanceof SyntaxError ? unreadable() : error;
    });
  } finally {
    watchdog.stop();
  }
}
