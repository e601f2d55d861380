/** Finds the archived thread that a copy belongs to when their ids differ, as they do for an export without one. */
import { isImportFormat, isMadeId } from '../../thread/imports/formats.ts';
import { isSameThread, openingKeys, type Wording } from '../../thread/imports/likeness.ts';
import type { Thread } from '../../thread/model.ts';
import type { Catalog } from '../state/catalog.ts';
import { readShownTurns } from './shown-turns.ts';
import { readStoredThread } from './stored-thread.ts';
import { readThreadRecord } from './thread-record.ts';
import { unlessDamaged } from './thread-replies.ts';

/** The ids of threads by any number of keys. It is filled when it is first asked, since that opens folders. */
class LazyIndex {
  #uuids: Map<string, Set<string>> | undefined;

  constructor(private readonly load: () => [uuid: string, keys: string[]][]) {}

  find(keys: string[]): string[] {
    if (!this.#uuids) {
      this.#uuids = new Map();
      for (const [uuid, known] of this.load()) this.add(uuid, () => known);
    }
    return [...new Set(keys.flatMap((key) => [...(this.#uuids?.get(key) ?? [])]))];
  }

  add(uuid: string, keys: () => string[]): void {
    if (!this.#uuids) return;
    for (const key of keys()) this.#uuids.set(key, (this.#uuids.get(key) ?? new Set<string>()).add(uuid));
  }
}

export class Identities {
  readonly #byContext = new LazyIndex(() => this.#keysOf(() => true, this.#contextOf));
  readonly #byContent = new LazyIndex(() => this.#keysOf(() => true, this.#contentOf));
  readonly #partialByContext = new LazyIndex(() =>
    this.#keysOf((uuid) => this.#isPartial(uuid), this.#contextOf),
  );
  readonly #unnamed = new LazyIndex(() => this.#keysOf(isMadeId, this.#contentOf));
  readonly #assumed = new Map<string, Thread>();

  constructor(private readonly catalog: Catalog) {}

  inContext(contextUuid: string): string | undefined {
    return this.#present(this.#byContext, [contextUuid])[0];
  }

  /** The archived thread that a partial import is of, unless that has no id of its own and the copy does. */
  threadOf(copy: Thread): string | undefined {
    if (this.#has(copy.uuid)) return copy.uuid;
    const [sameContext] = copy.contextUuid ? this.#present(this.#byContext, [copy.contextUuid]) : [];
    if (sameContext && (isMadeId(copy.uuid) || !isMadeId(sameContext))) return sameContext;
    // A row of the workbook may be a later turn of a thread.
    if (copy.importedFrom === 'official-workbook') return this.#present(this.#byContent, [copy.uuid])[0];
    if (!isMadeId(copy.uuid)) return undefined;
    return this.#present(this.#byContent, openingKeys(copy)).find((uuid) =>
      this.#read(uuid).some(
        (other) => isSameThread(copy, other) || (isMadeId(uuid) && isSameThread(other, copy)),
      ),
    );
  }

  /** For a thread that has no folder under its own id: the partial import of it that is archived under another. */
  standInFor(uuid: string, thread: Thread): string | undefined {
    if (this.#has(uuid) || isMadeId(uuid)) return undefined;
    const sameContext = thread.contextUuid ? this.#present(this.#partialByContext, [thread.contextUuid]) : [];
    const isSame = (other: string) => this.#read(other).some((unnamed) => isSameThread(unnamed, thread));
    return (
      sameContext.find((other) => this.#isPartial(other)) ??
      this.#present(this.#unnamed, openingKeys(thread)).find(isSame)
    );
  }

  /** Call for each thread that is imported, so that later files of the same run find it. */
  note(uuid: string, thread: Thread): void {
    const context = () => (thread.contextUuid ? [thread.contextUuid] : []);
    this.#byContext.add(uuid, context);
    this.#byContent.add(uuid, () => contentKeys(thread));
    if (thread.importedFrom) this.#partialByContext.add(uuid, context);
    if (isMadeId(uuid)) this.#unnamed.add(uuid, () => contentKeys(thread));
  }

  /** For a dry run: goes on as if the thread had been imported. */
  assume(uuid: string, thread: Thread): void {
    this.#assumed.set(uuid, thread);
    this.note(uuid, thread);
  }

  #has(uuid: string): boolean {
    return this.#assumed.has(uuid) || this.catalog.states.get(uuid)?.copy !== undefined;
  }

  #present(index: LazyIndex, keys: string[]): string[] {
    return index.find(keys).filter((uuid) => this.#has(uuid));
  }

  #keysOf(isWanted: (uuid: string) => unknown, keysOf: (uuid: string) => string[]): [string, string[]][] {
    return [...this.catalog.states.keys(), ...this.#assumed.keys()]
      .filter((uuid) => this.#has(uuid) && isWanted(uuid))
      .map((uuid) => [uuid, keysOf.call(this, uuid)]);
  }

  #isPartial(uuid: string): boolean {
    return Boolean(this.catalog.states.get(uuid)?.copy?.lesser ?? this.#assumed.get(uuid)?.importedFrom);
  }

  #contextOf(uuid: string): string[] {
    const folder = this.catalog.folderOf(uuid);
    const context = folder ? readThreadRecord(folder)?.psc_uuid : this.#assumed.get(uuid)?.contextUuid;
    return context ? [context] : [];
  }

  #contentOf(uuid: string): string[] {
    return this.#read(uuid).flatMap(contentKeys);
  }

  /** A damaged folder also goes by its Markdown. An original that is cut short can still be read, as less. */
  #read(uuid: string): Wording[] {
    const folder = this.catalog.folderOf(uuid);
    if (folder === undefined) return [this.#assumed.get(uuid) ?? []].flat();
    const stored = unlessDamaged(() => readStoredThread(folder));
    if (stored && !(stored.current.importedFrom && stored.records.losses().length > 0))
      return [stored.thread];
    const origin = readThreadRecord(folder)?.origin ?? '';
    const shown = { turns: readShownTurns(folder), ...(isImportFormat(origin) && { importedFrom: origin }) };
    // With no turn, nothing would tell it from any other thread.
    return [stored?.thread ?? [], shown].flat().filter(({ turns }) => turns.length > 0);
  }
}

function contentKeys(thread: Wording): string[] {
  return [...openingKeys(thread), ...thread.turns.flatMap(({ id }) => id || [])];
}
