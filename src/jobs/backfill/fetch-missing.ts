/** The online part of `assets-backfill`: of a thread's fetch, only its details reply or only its files. */

import { accountFinder } from '../../archive/account/owners.ts';
import type { Reading } from '../../archive/account/sync-record.ts';
import type { LinkedFile } from '../../archive/files/file-saver.ts';
import { withBlocks } from '../../archive/folder/changes.ts';
import type { Written } from '../../archive/folder/write-thread.ts';
import { REFUSALS_TO_GIVE_UP } from '../../archive/state/attempts.ts';
import { isGone } from '../../archive/state/thread-state.ts';
import { GoneError } from '../../net/errors.ts';
import { BLOCKS_GAP, REQUEST_GAP } from '../../net/rules.ts';
import { isRenewable } from '../../perplexity/assets.ts';
import type { ThreadFile } from '../../thread/model.ts';
import { parseThread } from '../../thread/parse.ts';
import type { FileSource } from '../fetch/download.ts';
import { downloadFiles, threadFileSource } from '../fetch/download.ts';
import { fetchReply, visitPage, visitThread } from '../fetch/visit.ts';
import type { OnlineJob } from '../job.ts';
import type { Work } from '../queue/task.ts';
import { readNow, tracker } from '../queue/task.ts';
import { readLibraries } from '../records.ts';
import type { Tally } from '../tally.ts';
import type { AssetOptions } from './assets.ts';
import type { MissingFiles } from './missing-files.ts';
import { missingLinks } from './missing-files.ts';

/** As many as a browser loads from one host (P6). */
const AT_ONCE = 6;

/** For the threads of the signed-in account. What `threads` say is kept true as the work goes on. */
export function missingFileWorks(
  job: OnlineJob,
  tally: Tally,
  threads: MissingFiles[],
  { fetchBlocks, online, limit }: AssetOptions,
): Work[] {
  const { key } = job.session.account;
  const accountOf = accountFinder(readLibraries(job), job.catalog.states);
  const own = threads.filter(({ uuid }) => (accountOf(uuid) ?? key) === key);
  const backfill = new Backfill(job, tally, limit);
  const track = tracker(job);
  const workOn = (name: 'blocks' | 'files', isDue: (thread: MissingFiles) => unknown): Work => ({
    noun: 'thread',
    limit,
    plan: () =>
      own.filter(isDue).map((thread) =>
        track({
          kind: { name, refusalsToGiveUp: REFUSALS_TO_GIVE_UP },
          id: thread.uuid,
          key: `${name} ${thread.uuid}`,
          title: thread.title,
          pauses: name === 'blocks' ? BLOCKS_GAP : thread.links.length * REQUEST_GAP,
          run: () => (name === 'blocks' ? backfill.addBlocks(thread) : backfill.addFiles(thread)),
        }),
      ),
  });
  return [
    workOn('blocks', ({ lacksBlocks }) => fetchBlocks && lacksBlocks),
    workOn('files', ({ links }) => online && links.length > 0),
  ];
}

class Backfill {
  /** How many more files the limit allows. */
  #filesLeft: number;

  constructor(
    private readonly job: OnlineJob,
    private readonly tally: Tally,
    limit: number | undefined,
  ) {
    this.#filesLeft = limit || Number.POSITIVE_INFINITY;
  }

  async addBlocks(thread: MissingFiles): Promise<undefined> {
    const { session, writer } = this.job;
    const { uuid } = thread;
    const blocks = await this.#unlessGone(uuid, () => fetchReply(session.service, uuid, 'blocks'));
    thread.lacksBlocks = false;
    if (!blocks) return;
    const written = await writer.exclusively(uuid, (locked) => {
      const stored = locked.read();
      return stored && locked.write(withBlocks(stored, blocks));
    });
    if (!written) return;
    this.tally.updated++;
    this.#note(thread, written);
    const { files } = parseThread({ blocks });
    const linked = thread.links.filter((file) => linkIn(files, file));
    await this.#download(thread, linked, async (file) => linkIn(files, file));
  }

  /** A thread that still lacks a file goes last in the next run. */
  async addFiles(thread: MissingFiles): Promise<Reading | undefined> {
    const { job } = this;
    const { uuid } = thread;
    const files = thread.links.slice(0, this.#filesLeft);
    if (files.length === 0) return undefined;
    this.#filesLeft -= files.length;
    // Uploads, generated media and further formats of an asset get new links only from a new reply.
    const visit = job.catalog.states.get(uuid)?.copy?.mode === 'page' ? visitPage : visitThread;
    const fresh = files.some(({ assetUuid }) => !isRenewable(assetUuid))
      ? await this.#unlessGone(uuid, () => visit(job.session.service, uuid))
      : undefined;
    const { renew } = threadFileSource(job);
    await this.#download(
      thread,
      files,
      async (file) => linkIn(fresh?.thread.files ?? [], file) ?? renew(file),
    );
    return thread.links.length > 0 ? readNow() : undefined;
  }

  /** What was saved is written into the thread's Markdown also when the service stops renewing links. */
  async #download(thread: MissingFiles, files: LinkedFile[], renew: FileSource['renew']): Promise<void> {
    const { job } = this;
    let failure: unknown;
    const source = { renew, hasStaleLinks: true, atOnce: AT_ONCE };
    const written = await job.writer.exclusively(thread.uuid, (locked) =>
      locked.write({
        saveFiles: (_, saver) =>
          // A sync may have saved some meanwhile.
          downloadFiles(job, saver, saver.wanted(files, 'failing'), source).catch((error) => {
            failure = error;
          }),
      }),
    );
    this.#note(thread, written);
    if (failure) throw failure;
  }

  #note(thread: MissingFiles, written: Written): void {
    this.tally.addFiles(this.job, written);
    thread.links = missingLinks(written.stored);
  }

  /** A thread that is gone never comes back, so it is not asked for (E4). */
  async #unlessGone<Reply>(uuid: string, read: () => Promise<Reply>): Promise<Reply | undefined> {
    if (isGone(this.job.catalog.states.get(uuid))) return undefined;
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof GoneError)) throw error;
      await this.job.writer.markGone(uuid, error.reason);
      this.tally[error.reason]++;
      return undefined;
    }
  }
}

function linkIn(fresh: ThreadFile[], { id }: LinkedFile): string | undefined {
  const content = fresh.find((file) => file.id === id)?.content;
  return content?.kind === 'link' ? content.url : undefined;
}
