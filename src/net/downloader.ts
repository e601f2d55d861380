import { lookup } from 'node:dns';
import type { LookupFunction } from 'node:net';
import { isLoopback, isPrivate } from './addresses.ts';
import { DownloadError, RequestError } from './errors.ts';
import { FileHost, type FileHostOptions, type Transfer } from './file-host.ts';
import { createFetch, type Fetch } from './http.ts';
import { DOWNLOAD_GAP } from './rules.ts';
import { withinLimit } from './size-limit.ts';
import { withinTime } from './time-limit.ts';
import { Watchdog } from './watchdog.ts';

const MAX_FILE_GIGABYTES = 4;
const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** Takes a file's bytes as they arrive, and their type as the host states it. */
type Sink<T> = (body: AsyncIterable<Uint8Array>, about: { contentType: string | undefined }) => Promise<T>;
type Download = <T>(url: string, sink: Sink<T>) => Promise<T>;

export interface DownloaderOptions extends FileHostOptions {
  userAgent: string;
  /** With a simulator, files come from loopback and from nowhere else. */
  simulated: boolean;
}

/** Fetches files from the service's file hosts: no cookies, https only, never a private address. */
export class Downloader {
  readonly #fetch: Fetch;
  readonly #hosts = new Map<string, FileHost>();
  #nextAt = 0;

  constructor(private readonly options: DownloaderOptions) {
    this.#fetch = createFetch({ lookup: options.simulated ? undefined : lookUpPublicAddress });
  }

  /** With a simulator, a link to the real world is neither fetched nor counted as failed. */
  skips(link: string): boolean {
    return this.options.simulated && !isLoopback(URL.parse(link)?.hostname ?? '');
  }

  /** With a pause from the end of each download to the start of the next (P5). */
  readonly downloadPaced: Download = async (link, sink) => {
    const { clock, signal } = this.options;
    await clock.sleep(this.#nextAt - clock.monotonic(), signal);
    return this.download(link, sink).finally(() => {
      this.#nextAt = clock.monotonic() + clock.scaled(DOWNLOAD_GAP);
    });
  };

  /** Throws a `DownloadError` when the fault is not the sink's. */
  readonly download: Download = async (link, sink) => {
    let transfer: Transfer | undefined;
    try {
      transfer = await this.#open(link);
      const { status, headers } = transfer;
      const body = withinTime(transfer.body, this.options.clock);
      if (status !== 200) throw await failureOf(status, body);
      const tooLarge = () => new DownloadError('refused', `the file is over ${MAX_FILE_GIGABYTES} GB`);
      const contentType = headers.get('content-type') ?? undefined;
      return await sink(withinLimit({ headers, body }, MAX_FILE_GIGABYTES * 1e9, tooLarge), { contentType });
    } catch (error) {
      throw error instanceof RequestError ? new DownloadError('failed', error.message) : error;
    } finally {
      transfer?.stop();
    }
  };

  async #open(link: string): Promise<Transfer> {
    let next = URL.parse(link);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const url = next;
      if (!url || !isAllowedFileHost(url, this.options.simulated))
        throw new DownloadError('refused', 'the link is not to a public https address');
      const transfer = await this.#hostOf(url).request(() => this.#get(url));
      const location = transfer.headers.get('location');
      if (!REDIRECTS.has(transfer.status) || !location) return transfer;
      transfer.stop();
      next = URL.parse(location, url.href);
    }
    throw new DownloadError('failed', 'too many redirects');
  }

  #hostOf({ host }: URL): FileHost {
    const known = this.#hosts.get(host) ?? new FileHost(host, this.options);
    this.#hosts.set(host, known);
    return known;
  }

  async #get(url: URL): Promise<Transfer> {
    const { userAgent, report } = this.options;
    const watchdog = new Watchdog(this.options);
    try {
      const request = { headers: { 'user-agent': userAgent }, signal: watchdog.signal };
      const { status, headers, body } = await watchdog.await(this.#fetch(url, request));
      report({ type: 'trace', text: `GET ${url.origin}${url.pathname}: HTTP ${status}` });
      return { status, headers, body: watchdog.watch(body), stop: () => watchdog.stop() };
    } catch (error) {
      watchdog.stop();
      throw error;
    }
  }
}

export function isAllowedFileHost({ protocol, hostname, username, password }: URL, simulated: boolean) {
  if (username || password) return false;
  if (simulated) return /^https?:$/.test(protocol) && isLoopback(hostname);
  return protocol === 'https:' && !isPrivate(hostname);
}

/** Judges the very addresses that the socket will use, so a name cannot change its answer in between. */
export const lookUpPublicAddress: LookupFunction = (hostname, options, done) => {
  lookup(hostname, options, (error, found, family) => {
    const addresses = typeof found === 'string' ? [{ address: found }] : (found ?? []);
    const refusal = addresses.some(({ address }) => isPrivate(address))
      ? new Error(`${hostname} has a private address`)
      : null;
    done(error ?? refusal, found, family);
  });
};

/** A bare 404 may be temporary (E5); storage hosts add `NoSuchKey` when the file itself is gone. */
async function failureOf(status: number, body: AsyncGenerator<Uint8Array>): Promise<DownloadError> {
  const start = status === 404 ? new TextDecoder().decode((await body.next()).value) : '';
  const isGone = status === 410 || start.includes('NoSuchKey');
  return new DownloadError(isGone ? 'gone' : 'failed', `HTTP ${status}`, { status });
}
