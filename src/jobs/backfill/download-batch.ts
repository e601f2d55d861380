import { join } from 'node:path';
import { type LinkedFile, type StagedFile, stageFile } from '../../archive/files/file-saver.ts';
import { withStagingFolder } from '../../archive/files/staging.ts';
import type { Written } from '../../archive/folder/locked-thread.ts';
import { MINUTE } from '../../base/time.ts';
import { DownloadError } from '../../net/errors.ts';
import type { OnlineJob } from '../job.ts';

/** As many as a browser loads from one host (P6). */
const AT_ONCE = 6;
/** The shortest known life of a link is 35 minutes, and one more renewal can take 10. */
const LONGEST_WAIT = MINUTE;

interface Wanted {
  uuid: string;
  file: LinkedFile;
  link: string;
}

type Outcome = StagedFile | DownloadError;

/**
 * Collects fresh links and downloads them six at a time. Threads share their locks, so the bytes go to a
 * staging folder first and into each thread's folder afterwards.
 */
export class DownloadBatch {
  #waiting: Wanted[] = [];
  #waitingSince = 0;

  constructor(
    private readonly job: OnlineJob,
    private readonly onWritten: (written: Written) => void,
  ) {}

  add(uuid: string, file: LinkedFile, link = file.content.url): void {
    if (this.job.session.downloader.skips(link)) return;
    if (this.#waiting.length === 0) this.#waitingSince = this.job.clock.monotonic();
    this.#waiting.push({ uuid, file, link });
  }

  /** Records that the service no longer has the file. */
  giveUp(uuid: string, file: LinkedFile): Promise<void> {
    return this.#adopt(uuid, new Map([[file, new DownloadError('gone', 'Perplexity no longer has it')]]));
  }

  /** Downloads once six links are waiting or one has waited long, and with `final` in any case. */
  async flush(final: boolean): Promise<void> {
    const { clock } = this.job;
    const isOverdue = clock.monotonic() - this.#waitingSince >= clock.scaledTimeout(LONGEST_WAIT);
    if (this.#waiting.length === 0 || !(final || isOverdue || this.#waiting.length >= AT_ONCE)) return;

    const outcomes = new Map<string, Map<LinkedFile, Outcome>>();
    const queue = this.#waiting.splice(0).entries();
    const drain = async (staging: string) => {
      for (const [index, wanted] of queue) {
        const outcome = await this.#download(wanted, join(staging, String(index)));
        outcomes.set(wanted.uuid, (outcomes.get(wanted.uuid) ?? new Map()).set(wanted.file, outcome));
      }
    };
    await withStagingFolder(this.job.archive, async (staging) => {
      // What has arrived is kept even when the run is interrupted or the disk fails.
      const lanes = await Promise.allSettled(Array.from({ length: AT_ONCE }, () => drain(staging)));
      for (const [uuid, ofThread] of outcomes) await this.#adopt(uuid, ofThread);
      for (const lane of lanes) if (lane.status === 'rejected') throw lane.reason;
    });
  }

  async #download({ link }: Wanted, path: string): Promise<Outcome> {
    const { session, signal } = this.job;
    signal.throwIfAborted();
    try {
      return await session.downloader.download(link, (body, { contentType }) =>
        stageFile(path, body, contentType),
      );
    } catch (error) {
      if (error instanceof DownloadError) return error;
      throw error;
    }
  }

  async #adopt(uuid: string, outcomes: Map<LinkedFile, Outcome>): Promise<void> {
    const written = await this.job.writer.exclusively(uuid, (thread) =>
      thread.revise(async (_, saver) => {
        // A sync may have saved some meanwhile.
        for (const file of saver.wanted([...outcomes.keys()], 'failing')) {
          const outcome = outcomes.get(file);
          if (outcome instanceof DownloadError) saver.recordProblem(file, outcome);
          else if (outcome) await saver.acceptDownload(file, outcome);
        }
      }),
    );
    this.onWritten(written);
  }
}
