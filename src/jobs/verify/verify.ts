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
import { ORIGINALS } from '../../archive/layout.ts';
import { isBeingWritten } from '../../archive/state/run-progress.ts';
import { compareText } from '../../base/text.ts';
import { oldestReading } from '../gaps/account-gaps.ts';
import { assessThoroughly } from '../gaps/find-gaps.ts';
import type { Gap } from '../gaps/gap.ts';
import { type Survey, surveyArchive } from '../gaps/survey.ts';
import { inform, type JobResult, type OfflineJob } from '../job.ts';
import { listedThreads } from '../records.ts';
import { Tally } from '../tally.ts';
import { repairFolders } from './repair-folder.ts';

type Outcome = NonNullable<Finding['outcome']>;

export interface Verification extends JobResult {
  threads: number;
  findings: Finding[];
  /** What the archive lacks, after any repair. */
  gaps: Gap[];
  asOf: number | undefined;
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
  const run = new VerifyRun(job, repair);
  const { result } = run;
  try {
    if (repair) await archive.withIndexLock(() => scrubStoredMessages(archive.root));
    run.index();
    await run.folders();
  } catch (error) {
    result.stoppedBy = error;
  }
  result.findings.sort((left, right) => compareText(left.path, right.path));
  result.olderFolders.sort();
  const open = result.findings.filter(({ outcome }) => outcome !== 'repaired');
  result.failures = open.map(({ path, problem }) => ({ id: path, title: '', reason: problem }));
  return result;
}

class VerifyRun {
  readonly result: Verification;
  readonly #tally = new Tally();

  constructor(
    private readonly job: OfflineJob,
    private readonly repair: boolean,
  ) {
    this.result = {
      ...{ threads: 0, findings: [], gaps: [], pythonMarkdown: 0, olderFolders: [], failures: [] },
      asOf: oldestReading(job.archive, undefined),
      conflictCopies: conflictCopies(job.archive),
      keptEdits: this.#tally.keptEdits,
    };
  }

  index(): void {
    const { archive, catalog } = this.job;
    catalog.load({ thorough: true });
    const { libraries, findings } = checkLibraries(archive);
    const listed = listedThreads(libraries);
    for (const finding of [...findings, ...checkSpaces(archive)]) this.#note(finding, () => 'queued');
    for (const { lost, ...finding } of checkState(catalog)) {
      this.#note(finding, () => {
        if (!lost) return 'repaired';
        catalog.acceptLoss(lost);
        return listed.has(lost) ? 'queued' : 'beyond-repair';
      });
    }
    for (const finding of checkTables(archive))
      this.#note(finding, () => setTableAside(archive, finding.path));
    for (const finding of checkLogins(archive)) {
      this.#note(finding, () => {
        inform(this.job, `The login is now in ${moveLoginOut(archive, finding.path)}`);
        return 'repaired';
      });
    }
  }

  async folders(): Promise<void> {
    const job = this.job;
    const { result } = this;
    const faulty: FolderReport[] = [];
    const onReport = (report: FolderReport, isTwin: boolean) => {
      if (isTwin) result.olderFolders.push(report.folder);
      else result.threads++;
      if (report.hasPythonMarkdown) result.pythonMarkdown++;
      if (report.findings.length > 0 && !this.#isBeingWritten(report)) faulty.push(report);
    };
    let survey = await surveyArchive(job, { thorough: true, onReport }).finally(() => {
      if (!this.repair) result.findings.push(...faulty.flatMap(({ findings }) => findings));
    });
    if (this.repair) {
      await repairFolders({ job, tally: this.#tally, isAsked: true }, 'Repairing', faulty);
      survey = await surveyArchive(job);
    }
    result.gaps = (await assessThoroughly(job, survey)).gaps;
    if (this.repair)
      result.findings.push(...faulty.flatMap((report) => outcomes(report, survey, result.gaps)));
  }

  #isBeingWritten({ findings }: FolderReport): boolean {
    const isUnfinished = findings.every(({ kind }) => kind === 'unfinished');
    return isUnfinished && isBeingWritten(this.job.archive);
  }

  #note(finding: Finding, mend: () => Outcome): void {
    this.result.findings.push(this.repair ? { ...finding, outcome: mend() } : finding);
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
  const outcomeOf = ({ kind, file }: Finding): Outcome =>
    willBeFetched && kind !== 'unreadable' && !file?.startsWith(ORIGINALS) ? 'queued' : 'beyond-repair';
  const repaired = before.findings.filter(({ path }) => !left.some((other) => other.path === path));
  return [
    ...repaired.map((finding): Finding => ({ ...finding, outcome: 'repaired' })),
    ...left.map((finding) => ({ ...finding, outcome: outcomeOf(finding) })),
  ];
}
