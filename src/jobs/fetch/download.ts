/** Downloads files into a folder, whoever they belong to, and asks for a fresh link where one has died. */

import { accountFolder } from '../../archive/account/part-places.ts';
import type { FileSaver, LinkedFile, StagedFile } from '../../archive/files/file-saver.ts';
import { FolderFiles } from '../../archive/files/saved-files.ts';
import type { ChallengeError } from '../../net/errors.ts';
import { DownloadError, isFailedRequest, RequestError, TransientError } from '../../net/errors.ts';
import { isRenewable, renewLink, renewUploadLink } from '../../perplexity/assets.ts';
import { UPLOAD_TYPE } from '../../thread/files/uploads.ts';
import type { OnlineJob } from '../job.ts';

/** What storage hosts answer for a link that has expired. */
const EXPIRED_LINK_STATUSES = [400, 401, 403];
/** After so many renewals in a row that came to nothing, the other files wait for a later run. */
const STRIKES = 3;

export interface FileSource {
  /** A fresh link; undefined when there is no way to ask for one. Throws a `DownloadError` for a file that is gone. */
  renew(file: LinkedFile): Promise<string | undefined>;
  /** The files' own links are known to be useless, so each is renewed first. */
  hasStaleLinks?: boolean;
  /** How many are downloaded at the same time, with no pause (P6). By default one at a time, with pauses (P5). */
  atOnce?: number;
  /** A folder that may have some of the files already. */
  copiesIn?: FolderFiles;
}

/** A file's failure is recorded with the saver. It throws when the links are stale and the service renews none. */
export async function downloadFiles(
  job: OnlineJob,
  saver: FileSaver,
  files: LinkedFile[],
  source: FileSource,
) {
  const downloads = new Downloads(job, saver, source);
  const wanted = [...files];
  try {
    while (wanted.length > 0) await downloads.save(wanted.splice(0, source.atOnce ?? 1));
  } finally {
    saver.finish();
  }
}

/** Where the files of a thread come from, or without a `uuid` those that only the Artifacts library has. */
export function threadFileSource({ archive, session }: OnlineJob, uuid?: string): FileSource {
  const { service, account } = session;
  const renew = async ({ assetUuid, type, content: { url } }: LinkedFile) => {
    if (!isRenewable(assetUuid))
      return type === UPLOAD_TYPE && uuid ? renewUploadLink(service, uuid, url) : undefined;
    const link = await renewLink(service, assetUuid, url);
    if (!link) throw new DownloadError('gone', 'Perplexity no longer has it');
    return link;
  };
  // What was saved from the Artifacts library while its thread could not be had is not fetched again.
  return uuid ? { renew, copiesIn: new FolderFiles(archive.path(accountFolder(account.key))) } : { renew };
}

class Downloads {
  /** The last renewals in a row that failed. */
  #refusals: (RequestError | ChallengeError)[] = [];

  constructor(
    private readonly job: OnlineJob,
    private readonly saver: FileSaver,
    private readonly source: FileSource,
  ) {}

  /** The links are renewed one by one, and then the bytes come all at once. */
  async save(files: LinkedFile[]): Promise<void> {
    const links = new Map<LinkedFile, string>();
    for (const file of files)
      await this.#orRecord(file, async () => links.set(file, await this.#firstLink(file)));
    const staged = [...links]
      .filter(([, link]) => !this.job.session.downloader.skips(link))
      .map(([file, link], slot) => ({ file, bytes: this.#fetch(file, link, slot) }));
    await Promise.allSettled(staged.map(({ bytes }) => bytes));
    // What has arrived is kept even when the run is interrupted.
    const errors: unknown[] = [];
    for (const { file, bytes } of staged) {
      const accept = async () => this.saver.acceptDownload(file, await bytes);
      await this.#orRecord(file, accept).catch((error) => errors.push(error));
    }
    if (errors.length > 0) throw errors[0];
    if (this.source.hasStaleLinks && this.#refusals.length >= STRIKES) throw this.#refusals.at(-1);
  }

  async #orRecord(file: LinkedFile, step: () => Promise<unknown>): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (!(error instanceof DownloadError)) throw error;
      this.saver.recordProblem(file, error);
    }
  }

  async #firstLink(file: LinkedFile): Promise<string> {
    const { url } = file.content;
    if (!this.source.hasStaleLinks) return url;
    const link = await this.#renew(file);
    const refusal = this.#refusals.at(-1);
    // A signed link is worth a try however old it is.
    if (link || !refusal || url.includes('Signature=')) return link ?? url;
    // The file is not to blame for a dead login or an outage.
    if (refusal instanceof TransientError) throw refusal;
    if (this.#refusals.length === 1) await this.job.session.checkLogin();
    const status = refusal instanceof RequestError ? refusal.status : undefined;
    throw new DownloadError('failed', `Perplexity gives no link to download it (${refusal.message})`, {
      status,
    });
  }

  async #fetch(file: LinkedFile, link: string, slot: number): Promise<StagedFile> {
    const { saver, source } = this;
    const { download, downloadPaced } = this.job.session.downloader;
    const stage = (url: string) =>
      (source.atOnce ? download : downloadPaced)(url, (body, { contentType }) =>
        saver.stage(body, contentType, slot),
      );
    const copy = source.copiesIn && (await saver.stageCopy(file, source.copiesIn));
    if (copy) return copy;
    try {
      return await stage(link);
    } catch (error) {
      const isDead = !source.hasStaleLinks && error instanceof DownloadError && isDeadLink(file, error);
      const fresh = isDead && (await this.#renew(file));
      if (!fresh) throw error;
      return stage(fresh);
    }
  }

  /** Undefined when no fresh link can be had now. */
  async #renew(file: LinkedFile): Promise<string | undefined> {
    if (this.#refusals.length >= STRIKES) return undefined;
    try {
      const link = await this.source.renew(file);
      if (link) this.#refusals = [];
      return link;
    } catch (error) {
      if (!isFailedRequest(error)) throw error;
      this.#refusals.push(error);
      return undefined;
    }
  }
}

/**
 * An upload's link is signed anew with each read of its thread, so "no such file" is final for it. An asset's may
 * be as old as the answer, and the file may have moved since.
 */
function isDeadLink({ type, content }: LinkedFile, { kind, status = 0 }: DownloadError): boolean {
  return !content.url || EXPIRED_LINK_STATUSES.includes(status) || (kind === 'gone' && type !== UPLOAD_TYPE);
}
