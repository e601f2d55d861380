/** The account's other parts, such as its memories, as work for the queue. Most runs have none to read. */

import type { Part } from '../../archive/account/part-records.ts';
import { countSavedFiles, hasLostFiles, partKey, partsOf } from '../../archive/account/part-records.ts';
import { partRecords } from '../../archive/account/part-store.ts';
import type { Reading } from '../../archive/account/sync-record.ts';
import { isReadingDue, readSyncRecord, saveReading } from '../../archive/account/sync-record.ts';
import { afterFailure } from '../../archive/state/attempts.ts';
import { LedgerTable } from '../../archive/store/ledger.ts';
import { SignInError } from '../../base/errors.ts';
import { explainProbeFailure } from '../../net/errors.ts';
import { REQUEST_GAP } from '../../net/rules.ts';
import { isStoredPart } from '../../perplexity/part-items.ts';
import type { JobResult } from '../job.ts';
import type { Task, Work } from '../queue/task.ts';
import { PostponedError, readNow, tracker } from '../queue/task.ts';
import { partTitle } from '../report/part-gaps.ts';
import type { FetchedSpaces } from '../spaces/fetch.ts';
import type { SyncRun } from '../sync/sync-run.ts';

export interface PartsRead {
  read: Part[];
  turnedDown: Part[];
}

export class PartWork implements Work {
  readonly noun = 'account part';
  readonly read: Part[] = [];
  readonly #planned = new Map<string, Part>();
  readonly #awaited = new Set<string>();

  constructor(
    private readonly run: SyncRun,
    private readonly spaces: FetchedSpaces,
  ) {}

  plan(): Task[] {
    const { job, listing } = this.run;
    const record = readSyncRecord(job.archive, job.session.account.key);
    const [track, ledgers] = [tracker(job), new LedgerTable(job.archive)];
    const due = partsOf(job.archive, record, listing.library).filter(
      (part) =>
        this.#isAwaitedThreadHere(part) || this.#isDue(part, record.attempts?.[partKey(part)], ledgers),
    );
    return due.map((part) => {
      const key = partKey(part);
      const id = this.#isAwaitedThreadHere(part) ? `${key}, again` : key;
      this.#planned.set(id, part);
      return track({
        // The endpoints of parts are known far less well than the threads', so one refusal is confirmed.
        kind: { name: part.name, refusalsToGiveUp: 1, control: 'login' },
        id,
        key,
        title: partTitle(part),
        pauses: REQUEST_GAP,
        run: () => this.#read(part),
        tolerates: (error) => error instanceof PostponedError,
      });
    });
  }

  among(tasks: Task[]): Part[] {
    return tasks.flatMap(({ id }) => this.#planned.get(id) ?? []);
  }

  /** A dead login is answered with empty lists, so what was read is confirmed only if the login has held to the end. */
  async confirm(stoppedBy: unknown): Promise<JobResult> {
    const { archive, session } = this.run.job;
    if (this.read.length === 0) return { failures: [] };
    const error =
      stoppedBy ??
      (await session
        .checkLogin()
        .catch(explainProbeFailure)
        .catch((thrown) => thrown));
    if (error instanceof SignInError) {
      const attempt = afterFailure({}, { message: 'the login ended during that sync', blame: 'none' });
      for (const part of this.read.splice(0))
        await saveReading(archive, session.account.key, partKey(part), attempt);
    }
    return { failures: [], stoppedBy: error };
  }

  /** A thread that failed before is fetched last, and its artifacts can join it only then. */
  #isAwaitedThreadHere({ name }: Part): boolean {
    return name === 'artifacts' && [...this.#awaited].some((uuid) => this.run.tally.fetched.has(uuid));
  }

  #isDue(part: Part, last: Reading | undefined, ledgers: LedgerTable): boolean {
    const { job, options, fullSyncStart } = this.run;
    // These came with the space's own reply, and cost no request.
    if (part.name === 'space-links' && this.spaces.details.has(part.space?.slug ?? '')) return true;
    if (options.includeShared && part.name === 'space-threads') return true;
    if (last?.error) return isReadingDue(last, fullSyncStart);
    const [{ archive }, account] = [job, job.session.account.key];
    return (
      isReadingDue(last, fullSyncStart) ||
      hasLostFiles(archive, account, part, last) ||
      partRecords(archive, account, part, { ledgers, wasRead: isStoredPart(part.name) }).losses().length > 0
    );
  }

  async #read(part: Part): Promise<Reading> {
    const { job } = this.run;
    const { READERS } = await import('./readers.ts');
    await READERS[part.name](job, part, { ...this.run, spaces: this.spaces, awaited: this.#awaited });
    this.read.push(part);
    return { ...readNow(), files: countSavedFiles(job.archive, job.session.account.key, part) || undefined };
  }
}
