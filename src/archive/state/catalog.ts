import { fileVersion, readJsonObject, setAsideDamaged, writeIfChanged } from '../../base/files.ts';
import { isObject } from '../../base/json.ts';
import { parseInstant, SECOND } from '../../base/time.ts';
import type { Archive } from '../archive.ts';
import { findFolders, holdsContent } from '../folder/find-folders.ts';
import { type ThreadRecord, writeThreadRecord } from '../folder/thread-record.ts';
import { BATCH_STATE, toJson } from '../layout.ts';
import { logChange } from './change-log.ts';
import {
  type FoundFolder,
  freshState,
  inspectFolder,
  stateTitle,
  stateWithFolder,
  type ThreadState,
  type Verdict,
  withoutVerdict,
} from './thread-state.ts';
import { WriteJournal } from './write-journal.ts';

const SAVE_INTERVAL = 5 * SECOND;

/**
 * Every thread that the archive knows, by UUID. The folders are the truth; `index/batch_state.json`
 * spares a run from opening them, and is corrected wherever it is found to be lost or wrong.
 */
export class Catalog {
  readonly #path: string;
  readonly #journal: WriteJournal;
  readonly #known = new Map<string, ThreadState>();
  #isLoaded = false;
  /** The threads whose state differs from the file's. */
  readonly #unsaved = new Set<string>();
  readonly #savedWrongly = new Set<string>();
  /** UUIDs by their first eight characters. Made when a run first names a folder. */
  #byStart: Map<string, Set<string>> | undefined;
  /** Further folders of threads that have several, as two machines or the Python tool can leave them. */
  readonly #twins = new Map<string, Set<string>>();
  readonly #nameless = new Set<string>();
  #fileVersion = '';
  #fileIsDamaged = false;
  #savedAt = performance.now();

  /** Reads nothing until it is asked, and writes nothing until it is told. */
  constructor(
    readonly archive: Archive,
    private readonly warn: (text: string) => void,
  ) {
    this.#path = archive.path(BATCH_STATE);
    this.#journal = new WriteJournal(archive);
  }

  get states(): ReadonlyMap<string, ThreadState> {
    return this.#states;
  }

  /** Folders that look like a thread's and say of none which. */
  get nameless(): string[] {
    if (!this.#isLoaded) this.load();
    return [...this.#nameless];
  }

  /**
   * Takes in what has happened on disk since the last look. With `thorough` it reads every `thread.json`,
   * instead of trusting the state about the folders that it knows.
   */
  load({ thorough = false }: { thorough?: boolean | undefined } = {}): void {
    this.#isLoaded = true;
    this.#twins.clear();
    this.#nameless.clear();
    this.#refresh(() => true);
    if (this.#fileIsDamaged) this.warn(`${this.#path} is damaged; rebuilding it from the thread folders.`);
    this.#compareWithFolders(thorough);
  }

  /** The absolute path of a thread's folder, if it has one. */
  folderOf(uuid: string): string | undefined {
    const folder = this.#states.get(uuid)?.copy?.folder;
    return folder && this.archive.path(folder);
  }

  /** Each thread's leading folder. */
  folders(): string[] {
    const folders: string[] = [];
    for (const { copy } of this.#states.values()) if (copy) folders.push(copy.folder);
    return folders;
  }

  /** For each further folder of a thread, its leading one. */
  twinLeads(): Record<string, string> {
    const states = this.#states;
    const leads: Record<string, string> = {};
    for (const [uuid, folders] of this.#twins) {
      const lead = states.get(uuid)?.copy?.folder;
      for (const folder of folders) if (lead && folder !== lead) leads[folder] = lead;
    }
    return leads;
  }

  /** For folders in which a file has changed: a backup or a synced drive may have put back an older copy. */
  reread(folders: string[]): void {
    const wanted = new Set(folders);
    for (const [uuid, state] of this.#states) {
      if (state.copy && wanted.has(state.copy.folder)) this.#reread(uuid, state, state.copy.folder);
    }
  }

  /** Whether reading the folder showed the state's file to be wrong about it, and that is not saved yet. */
  isSavedWrongly(folder: string): boolean {
    return this.#savedWrongly.has(folder);
  }

  /** For a folder whose own record cannot be read. */
  threadIn(folder: string): string | undefined {
    for (const [uuid, { copy }] of this.#states) if (copy?.folder === folder) return uuid;
    return undefined;
  }

  /** The folders of the other threads whose UUIDs start with the same eight characters. */
  foldersStartingLike(uuid: string): string[] {
    if (!this.#byStart) {
      this.#byStart = new Map();
      for (const known of this.#states.keys()) this.#noteStart(known);
    }
    const alike = this.#byStart.get(uuid.slice(0, 8)) ?? [];
    return [...alike].flatMap((other) => this.#states.get(other)?.copy?.folder ?? []);
  }

  forgetFolder(uuid: string): void {
    const state = this.#states.get(uuid);
    if (state) this.#set(uuid, { ...state, copy: undefined, account: state.copy?.via ?? state.account });
  }

  /** For a thread whose folder now goes by another id. */
  #forgetThread(uuid: string): void {
    this.#states.delete(uuid);
    this.#unsaved.add(uuid);
  }

  /** Takes back the `ok` of a thread whose folder is gone. */
  acceptLoss(uuid: string): void {
    const state = this.#states.get(uuid);
    if (state?.status === 'ok' && !state.copy) this.#set(uuid, { ...state, status: 'pending' });
  }

  /** The thread's state as its folder shows it right now, whoever has written to it since the last look. */
  recheck(uuid: string): ThreadState | undefined {
    if (this.#isLoaded) this.#refresh((folder) => folder.includes(uuid.slice(0, 8)));
    const folder = this.#states.get(uuid)?.copy?.folder;
    if (folder) this.#adopt(inspectFolder(this.archive.root, folder));
    return this.#states.get(uuid);
  }

  /** Runs a write to a folder such that the state ends up true, even if the process is killed in it. */
  async track<T>(folder: string, write: () => Promise<T>, { fetched = false } = {}): Promise<T> {
    this.#journal.add(folder);
    let finished = false;
    try {
      const result = await write();
      finished = true;
      return result;
    } finally {
      this.#adopt(
        inspectFolder(this.archive.root, folder),
        fetched && finished ? freshState : stateWithFolder,
      );
    }
  }

  /** For a change to `thread.json` alone. The caller holds the thread's lock. */
  writeRecord(folder: string, record: ThreadRecord): Promise<void> {
    return this.track(folder, async () => {
      if (writeThreadRecord(this.archive.path(folder), record)) logChange(this.archive.root, folder);
    });
  }

  setVerdict(
    uuid: string,
    verdict: Verdict,
    listed?: { title: string | null; lastUpdated: string | null },
    account?: string,
  ): void {
    const known = withoutVerdict(this.#states.get(uuid));
    this.#set(uuid, {
      ...known,
      // A copy keeps its own time, or it would seem to hold the change that could not be fetched.
      lastUpdated: (known.copy ? undefined : listed?.lastUpdated) ?? known.lastUpdated ?? null,
      title: stateTitle(listed?.title ?? known.title ?? ''),
      ...verdict,
      listed_at: listed?.lastUpdated ?? undefined,
      account: known.copy ? undefined : (known.account ?? account),
    });
  }

  /** Saves at most every few seconds. */
  async checkpoint(): Promise<void> {
    if (performance.now() - this.#savedAt >= SAVE_INTERVAL) await this.save();
  }

  /** Merges our changes into the file. No write to a folder may be under way in this run. */
  async save(): Promise<void> {
    if (this.#unsaved.size > 0 || this.#fileIsDamaged) {
      await this.archive.withIndexLock(() => {
        this.#loadIfChanged();
        if (this.#fileIsDamaged) setAsideDamaged(this.#path);
        writeIfChanged(this.#path, toJson(Object.fromEntries(this.#states)));
        this.#fileVersion = fileVersion(this.#path);
        this.#fileIsDamaged = false;
        this.#unsaved.clear();
        this.#savedWrongly.clear();
      });
    }
    this.#journal.clear();
    this.#savedAt = performance.now();
  }

  get #states(): Map<string, ThreadState> {
    if (!this.#isLoaded) this.load();
    return this.#known;
  }

  #refresh(isOfInterest: (folder: string) => boolean): void {
    // In this order: a process saves the state before it clears its journal.
    const { abandoned, active } = this.#journal.read();
    this.#loadIfChanged();
    for (const folder of new Set([...abandoned, ...active.filter(isOfInterest)])) {
      this.#adopt(inspectFolder(this.archive.root, folder));
    }
  }

  #loadIfChanged(): void {
    const version = fileVersion(this.#path);
    if (version === this.#fileVersion) return;
    this.#fileVersion = version;
    this.#byStart = undefined;
    const stored = readJsonObject(this.#path, { anyCodePage: true });
    this.#fileIsDamaged = !stored;
    if (!stored) return;

    // Another process has given these their true ids.
    for (const [uuid, { copy }] of this.#states) {
      if (
        copy?.lesser &&
        !(uuid in stored) &&
        !this.#unsaved.has(uuid) &&
        inspectFolder(this.archive.root, copy.folder)?.record.former_uuid === uuid
      )
        this.#states.delete(uuid);
    }
    for (const uuid in stored) {
      const state = stored[uuid];
      if (isObject(state) && !this.#unsaved.has(uuid)) this.#states.set(uuid, state as ThreadState);
    }
    // The other process may have written one of our unsaved threads after we did.
    for (const uuid of this.#unsaved) {
      const folder = this.#states.get(uuid)?.copy?.folder;
      if (folder) this.#adopt(inspectFolder(this.archive.root, folder));
    }
  }

  #compareWithFolders(thorough = false): void {
    const unclaimed = new Set(findFolders(this.archive).threads);
    for (const [uuid, state] of this.#states) {
      if (!state.copy) continue;
      if (!unclaimed.delete(state.copy.folder)) this.forgetFolder(uuid);
      else if (thorough) this.#reread(uuid, state, state.copy.folder);
    }
    for (const folder of unclaimed) {
      const found = inspectFolder(this.archive.root, folder);
      if (found) this.#adopt(found);
      else if (holdsContent(this.archive.path(folder))) this.#nameless.add(folder);
    }
  }

  #reread(uuid: string, state: ThreadState, folder: string): void {
    const found = inspectFolder(this.archive.root, folder);
    if (found && found.record.web_uuid !== uuid && found.record.former_uuid !== uuid) this.forgetFolder(uuid);
    else if (!found && state.copy) this.#set(uuid, { ...state, copy: { ...state.copy, pending: 'writing' } });
    this.#adopt(found);
    if (this.#states.get(uuid) !== state) this.#savedWrongly.add(folder);
  }

  #adopt(found: FoundFolder | undefined, toState = stateWithFolder): void {
    if (!found) return;
    this.#nameless.delete(found.copy.folder);
    const { web_uuid: uuid, former_uuid: former } = found.record;
    if (former && former !== uuid && this.#states.get(former)?.copy?.folder === found.copy.folder)
      this.#forgetThread(former);
    const known = this.#states.get(uuid);
    const other = known?.copy?.folder;
    if (other && other !== found.copy.folder) {
      this.#twins.set(uuid, (this.#twins.get(uuid) ?? new Set<string>()).add(other).add(found.copy.folder));
      if (!this.#isNewer(found, other)) return;
    }
    this.#set(uuid, toState(known, found));
  }

  #isNewer(found: FoundFolder, otherFolder: string): boolean {
    const other = inspectFolder(this.archive.root, otherFolder);
    const timeOf = ({ record }: FoundFolder) => parseInstant(record.lastUpdated) ?? 0;
    if (other && found.copy.lesser !== other.copy.lesser) return !found.copy.lesser;
    return !other || timeOf(found) > timeOf(other);
  }

  #set(uuid: string, state: ThreadState): void {
    if (JSON.stringify(state) === JSON.stringify(this.#states.get(uuid))) return;
    this.#states.set(uuid, state);
    this.#noteStart(uuid);
    this.#unsaved.add(uuid);
  }

  #noteStart(uuid: string): void {
    const start = uuid.slice(0, 8);
    this.#byStart?.set(start, (this.#byStart.get(start) ?? new Set<string>()).add(uuid));
  }
}
