/** What is wrong inside a thread's folder, and what it lacks. It writes nothing. */
import { join } from 'node:path';
import { describeError, errorCode } from '../../base/errors.ts';
import { count } from '../../base/text.ts';
import { savedFileFault } from '../files/file-checks.ts';
import { type ManifestEntry, savedName } from '../files/manifest.ts';
import { readCurrent, type StoredThread, storedThread } from '../folder/stored-thread.ts';
import { readThreadRecord } from '../folder/thread-record.ts';
import { ASSET_FILES, MANIFEST, MARKDOWN_REVISION, THREAD_JSON } from '../layout.ts';
import type { Difference } from '../markdown/generated-files.ts';
import { salvageableMarkdown } from '../markdown/salvage.ts';
import { hasPythonMarkdown, markdownDifferences, UnrenderableError } from '../markdown/thread-markdown.ts';
import { backingFiles, lossesOf } from '../raw/backing.ts';
import { holdsToken, type RawCopy } from '../raw/store.ts';
import { DamagedThreadError, threadRawStore } from '../raw/thread-replies.ts';
import { type Finding, type FolderReport, HAND_EDIT } from './finding.ts';
import { findLacks } from './lacks.ts';

const TURN_FILE = /^turns\/turn_\d+\.md$/;
/** Any other file may be one that only a later version writes. */
const ALWAYS_WRITTEN = /^(?:conversation|report|sources|turns\/turn_\d+)\.\w+$/;

export async function checkFolder(root: string, folder: string): Promise<FolderReport> {
  const check = new FolderCheck(root, folder);
  try {
    await check.run();
    if (check.report.findings.some(({ kind }) => kind === 'raw'))
      for (const { path } of salvageableMarkdown(join(root, folder)))
        check.note('markdown', path, 'is missing or cut short');
  } catch (error) {
    // A bad sector or a wrong permission in one folder must not hide the state of the others.
    if (!errorCode(error)) throw error;
    check.note('unreadable', '', describeError(error));
  }
  return check.report;
}

class FolderCheck {
  readonly report: FolderReport;
  readonly #path: string;

  constructor(root: string, folder: string) {
    this.#path = join(root, folder);
    this.report = { folder, uuid: undefined, findings: [], lacks: [] };
  }

  note(kind: Finding['kind'], file: string, problem: string): void {
    const { folder, findings } = this.report;
    findings.push({ kind, path: file ? `${folder}/${file}` : folder, file: file || undefined, problem });
  }

  /** A fault in the record or the raw files ends the check: all else is judged against them. */
  async run(): Promise<void> {
    const record = readThreadRecord(this.#path);
    if (!record) this.note('record', THREAD_JSON, 'is missing or damaged');
    this.report.uuid = record?.web_uuid;
    let stored: StoredThread;
    try {
      const current = readCurrent(this.#path, record);
      if (!record) return;
      stored = storedThread(this.#path, record, current);
    } catch (error) {
      if (!(error instanceof DamagedThreadError)) throw error;
      const { folder: path, findings } = this.report;
      if (record?.pending === 'writing') this.note('unfinished', '', 'waits to be fetched again');
      else findings.push({ kind: 'raw', path, file: error.file, problem: error.message });
      return this.#checkTokens(threadRawStore(this.#path).all());
    }
    const found = backingFiles(stored);
    await this.#checkContent(stored, found);
    this.#checkTokens(found);
  }

  async #checkContent(stored: StoredThread, found: RawCopy): Promise<void> {
    const { record, thread, files } = stored;
    const losses = lossesOf(stored, found);
    const isReport = ({ path }: { path: string }) => path.startsWith(ASSET_FILES);
    for (const { path, problem } of losses.filter((loss) => !isReport(loss))) this.note('raw', path, problem);
    if (this.report.findings.length > 0) return;
    if (record.pending === 'writing') return this.note('unfinished', '', 'waits to be fetched again');
    if (files.manifest.damaged) return this.note('manifest', MANIFEST, 'is damaged');
    const unlisted =
      record.origin === 'python-tool' ? [] : thread.files.filter((file) => !files.manifest.find(file));
    if (unlisted.length > 0 && record.markdown_revision === MARKDOWN_REVISION)
      return this.note('manifest', MANIFEST, `lacks ${count(unlisted.length, 'file')}`);

    const faults = new Map<ManifestEntry, string>();
    for (const entry of files.manifest.entries) {
      const fault = await savedFileFault(stored, entry);
      if (!fault) continue;
      faults.set(entry, fault);
      this.note('file', `${ASSET_FILES}/${savedName(entry)}`, fault);
    }
    this.report.lacks = findLacks(stored, found, faults);
    // The Markdown rightly still links a file that is lost, and holds a report's text.
    if (faults.size > 0) return;
    if (losses.length > 0) for (const { path, problem } of losses) this.note('raw', path, problem);
    else this.#checkMarkdown(stored);
  }

  #checkMarkdown(stored: StoredThread): void {
    const { record, thread, files } = stored;
    let differences: Difference[];
    try {
      differences = markdownDifferences(stored);
    } catch (error) {
      if (!(error instanceof DamagedThreadError)) throw error;
      this.note(error instanceof UnrenderableError ? 'unrenderable' : 'unreadable', '', error.message);
      return;
    }
    const isPythons = hasPythonMarkdown(stored);
    const isOutdated = !isPythons && record.markdown_revision !== MARKDOWN_REVISION;
    for (const { path, found } of differences) {
      // Of our files, the turns are those that the Python tool always writes too.
      if (isPythons && !(found === 'missing' && TURN_FILE.test(path))) continue;
      if (found === 'missing' && (!isOutdated || ALWAYS_WRITTEN.test(path)))
        this.note('markdown', path, 'is missing');
      else if (found === 'edited') this.note('markdown', path, HAND_EDIT);
      else if (found === 'unsealed') this.note('markdown', path, 'was cut short, or edited by hand');
      else if (!isOutdated) this.note('markdown', path, 'differs from what the raw files give');
    }
    const hasUnwrittenFile = thread.files.some(
      (file) => file.content.kind === 'inline' && 'missing' in files.locate(file),
    );
    this.report.hasPythonMarkdown = isPythons;
    this.report.needsRenewal =
      hasUnwrittenFile || (!isPythons && (!record.raw_files || (isOutdated && differences.length > 0)));
  }

  #checkTokens(found: RawCopy): void {
    for (const [path, bytes] of found) {
      if (!path.startsWith(ASSET_FILES) && holdsToken(bytes))
        this.note('token', path, 'holds a token with which the thread can be deleted');
    }
  }
}
