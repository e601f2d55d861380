/** `verify`: checks the whole archive against its raw files, and on request mends it. Offline. */
import { Catalog } from '../../archive/catalog.ts';
import { isGone } from '../../archive/thread-state.ts';
import { compareText } from '../../base/text.ts';
import { sweepFolders, threadFolders } from '../folder-sweep.ts';
import { breathe, inform, type JobResult, type OfflineJob } from '../job.ts';
import { listedThreads } from '../libraries.ts';
import { reviser } from '../reviser.ts';
import { checkFolders, type FolderReport } from './check-folder.ts';
import {
  checkLibraries,
  checkLogins,
  checkState,
  checkTables,
  moveLoginOut,
  setTableAside,
} from './check-index.ts';
import type { Finding } from './finding.ts';
import { repairFolder } from './repair-folder.ts';

export interface Verification extends JobResult {
  threads: number;
  findings: Finding[];
  /** Threads whose Markdown is still the Python tool's. */
  pythonMarkdown: number;
  /** Folders that the Python tool left behind when it gave a thread a new one. They are not checked. */
  olderFolders: string[];
  keptEdits: string[];
}

/** Every finding that is not repaired is a failure. */
export async function verify(job: OfflineJob, { repair = false } = {}): Promise<Verification> {
  job.archive.checkExists();
  if (repair) job.archive.prepareForWriting();
  const run = new VerifyRun(job, repair);
  const { result } = run;
  try {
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

  #listed = new Set<string>();

  constructor(job: OfflineJob, repair: boolean) {
    this.#job = job;
    this.#repair = repair;
    this.catalog = new Catalog(job.archive, { thorough: true });

    this.result = {
      threads: 0,
      findings: [],
      pythonMarkdown: 0,
      olderFolders: [],
      keptEdits: [],
      failures: [],
    };
  }

  index(): void {
    const { archive } = this.#job;
    const { libraries, findings } = checkLibraries(archive);
    this.#listed = listedThreads(libraries);
    for (const finding of findings) this.#note(finding, () => 'queued');
    for (const { lost, ...finding } of checkState(this.catalog)) {
      this.#note(finding, () => {
        if (!lost) return 'repaired';
        this.catalog.acceptLoss(lost);
        return this.#listed.has(lost) ? 'queued' : 'beyond-repair';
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
    const { catalog, result } = this;
    const faulty: FolderReport[] = [];
    const onOutcome = (report: FolderReport) => {
      const current = report.uuid && catalog.states.get(report.uuid)?.copy?.folder;
      if (current && current !== report.folder) {
        result.olderFolders.push(report.folder);
        return;
      }
      result.threads++;
      if (report.hasPythonMarkdown) result.pythonMarkdown++;
      if (!this.#repair) result.findings.push(...report.findings);
      else if (report.findings.length > 0) faulty.push(report);
    };
    const folders = threadFolders(job.archive);
    await sweepFolders(job, {
      label: 'Checking',
      folders,
      options: {},
      work: checkFolders,
      worker: 'check-worker',
      onOutcome,
    });

    const repairer = {
      job,
      writer: reviser(job, catalog),
      keptEdits: result.keptEdits,
      canFetch: this.#canFetch,
    };
    for (const [done, report] of faulty.entries()) {
      await breathe(job.signal);
      job.report({ type: 'progress', label: 'Repairing', done, total: faulty.length });
      result.findings.push(...(await repairFolder(repairer, report)));
      await catalog.checkpoint();
    }
  }

  #note(finding: Finding, mend: () => NonNullable<Finding['outcome']>): void {
    this.result.findings.push(this.#repair ? { ...finding, outcome: mend() } : finding);
  }

  readonly #canFetch = (uuid: string): boolean => {
    const state = this.catalog.states.get(uuid);
    return !isGone(state) && (this.#listed.has(uuid) || Boolean(state?.copy?.via));
  };
}
