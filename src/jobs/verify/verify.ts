/** `verify`: checks the whole archive against its raw files, and on request mends it. Offline. */

import { conflictCopies } from '../../archive/account/library.ts';
import { scrubStoredMessages } from '../../archive/account/scrub-messages.ts';
import {
  checkLibraries,
  checkLogins,
  checkSpaces,
  checkState,
  checkTables,
  moveLoginOut,
  setTableAside,
} from '../../archive/inspection/check-index.ts';
import type { Finding, FolderReport } from '../../archive/inspection/finding.ts';
import { Catalog } from '../../archive/state/catalog.ts';
import { WriteJournal } from '../../archive/state/write-journal.ts';
import { compareText } from '../../base/text.ts';
import { assessArchive } from '../gaps/find-gaps.ts';
import type { Gap } from '../gaps/gap.ts';
import { type Survey, surveyArchive } from '../gaps/survey.ts';
import { breathe, inform, type JobResult, type OfflineJob } from '../job.ts';
import { listedThreads } from '../libraries.ts';
import { reviser } from '../reviser.ts';
import { Tally } from '../tally.ts';
import { repairFolder } from './repair-folder.ts';

type Outcome = NonNullable<Finding['outcome']>;

export interface Verification extends JobResult {
  threads: number;
  findings: Finding[];
  /** What the archive lacks, after any repair. */
  gaps: Gap[];
  /** Threads whose Markdown is still the Python tool's. */
  pythonMarkdown: number;
  /** Further folders of threads that have a newer one. */
  olderFolders: string[];
  /** A synced drive's copies of a library. They are passed over. */
  conflictCopies: string[];
  keptEdits: string[];
}

/** Every finding that is not repaired is a failure. */
export async function verify(job: OfflineJob, { repair = false } = {}): Promise<Verification> {
  const { archive } = job;
  archive.checkExists();
  if (repair) archive.prepareForWriting();
  const run = new VerifyRun(job, repair);
  const { result } = run;
  try {
    if (repair) await archive.withIndexLock(() => scrubStoredMessages(archive.root));
    run.index();
    await run.folders();
  } catch (error) {
    result.stoppedBy = error;
  }
  if (repair) await run.catalog.save();
  result.findings.sort((left, right) => compareText(left.path, right.path));
  result.olderFolders.sort();
  const open = result.findings.filter(({ outcome }) => outcome !== 'repaired');
  result.failures = open.map(({ path, problem }) => ({ id: path, title: '', reason: problem }));
  return result;
}

class VerifyRun {
  readonly catalog: Catalog;
  readonly result: Verification;
  readonly #job: OfflineJob;
  readonly #repair: boolean;
  readonly #tally = new Tally();

  constructor(job: OfflineJob, repair: boolean) {
    this.#job = job;
    this.#repair = repair;
    this.catalog = new Catalog(job.archive, { thorough: true });
    this.result = {
      ...{ threads: 0, findings: [], gaps: [], pythonMarkdown: 0, olderFolders: [], failures: [] },
      conflictCopies: conflictCopies(job.archive),
      keptEdits: this.#tally.keptEdits,
    };
  }

  index(): void {
    const { archive } = this.#job;
    const { libraries, findings } = checkLibraries(archive);
    const listed = listedThreads(libraries);
    for (const finding of [...findings, ...checkSpaces(archive)]) this.#note(finding, () => 'queued');
    for (const { lost, ...finding } of checkState(this.catalog)) {
      this.#note(finding, () => {
        if (!lost) return 'repaired';
        this.catalog.acceptLoss(lost);
        return listed.has(lost) ? 'queued' : 'beyond-repair';
      });
    }
    for (const finding of checkTables(archive))
      this.#note(finding, () => setTableAside(archive, finding.path));
    for (const finding of checkLogins(archive)) {
      this.#note(finding, () => {
        inform(this.#job, `The login is now in ${moveLoginOut(archive, finding.path)}`);
        return 'repaired';
      });
    }
  }

  async folders(): Promise<void> {
    const job = this.#job;
    const { result } = this;
    const faulty: FolderReport[] = [];
    const onReport = (report: FolderReport, isTwin: boolean) => {
      if (isTwin) result.olderFolders.push(report.folder);
      else result.threads++;
      if (report.hasPythonMarkdown) result.pythonMarkdown++;
      if (report.findings.length > 0 && !this.#isBeingWritten(report)) faulty.push(report);
    };
    let survey = await surveyArchive(job, this.catalog, { thorough: true, onReport }).finally(() => {
      if (!this.#repair) result.findings.push(...faulty.flatMap(({ findings }) => findings));
    });
    if (this.#repair) survey = await this.#repairAll(faulty);
    result.gaps = assessArchive(job, survey).gaps;
    if (this.#repair)
      result.findings.push(...faulty.flatMap((report) => outcomes(report, survey, result.gaps)));
  }

  async #repairAll(faulty: FolderReport[]): Promise<Survey> {
    const job = this.#job;
    const repairer = { job, writer: reviser(job, this.catalog), tally: this.#tally, isAsked: true };
    for (const [done, report] of faulty.entries()) {
      await breathe(job.signal);
      job.report({ type: 'progress', label: 'Repairing', done, total: faulty.length });
      await repairFolder(repairer, report);
      await this.catalog.checkpoint();
    }
    return surveyArchive(job, this.catalog);
  }

  #isBeingWritten({ folder, findings }: FolderReport): boolean {
    const isUnfinished = findings.every(({ kind }) => kind === 'unfinished');
    return isUnfinished && new WriteJournal(this.#job.archive).read().active.includes(folder);
  }

  #note(finding: Finding, mend: () => Outcome): void {
    this.result.findings.push(this.#repair ? { ...finding, outcome: mend() } : finding);
  }
}

/** A folder's findings from before a repair, and those that were hidden behind them, each with its outcome. */
function outcomes(before: FolderReport, survey: Survey, gaps: Gap[]): Finding[] {
  const uuid = before.uuid ?? survey.catalog.threadIn(before.folder);
  const after = (survey.reports.get(uuid ?? '') ?? survey.strays).find(
    ({ folder }) => folder === before.folder,
  );
  const left = [...(after?.findings ?? [])];
  // A new manifest names no lost file, so the files that it lacks are told here.
  if (before.findings.some(({ kind }) => kind === 'manifest')) {
    for (const { name } of after?.lacks.filter(({ kind, dueAt }) => kind === 'file' && dueAt !== undefined) ??
      [])
      left.push({ kind: 'file', path: before.folder, problem: `lacks ${name}` });
  }
  const willBeFetched = gaps.some((gap) => gap.uuid === uuid && !gap.final);
  const outcomeOf = ({ kind }: Finding): Outcome =>
    willBeFetched && kind !== 'unreadable' ? 'queued' : 'beyond-repair';
  const repaired = before.findings.filter(({ path }) => !left.some((other) => other.path === path));
  return [
    ...repaired.map((finding): Finding => ({ ...finding, outcome: 'repaired' })),
    ...left.map((finding) => ({ ...finding, outcome: outcomeOf(finding) })),
  ];
}
