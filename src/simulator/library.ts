import { MINUTE, SECOND } from '../base/time.ts';
import type { Belongings } from './content/belongings.ts';
import { seededUuid, slugOf } from './content/ids.ts';
import { FIRST_TIME, inventThread } from './content/invent-thread.ts';
import { readRecordedThreads, recordedSpace } from './content/recorded.ts';
import type { Space, SpaceSpec, ThreadSpec } from './content/specs.ts';
import type { LibraryHooks, SimulatedThread } from './content/thread.ts';

type Placement = Pick<ThreadSpec, 'account' | 'space' | 'pinned' | 'expired' | 'expiresAt'>;

/** The most by which two captured times of one thread differ. */
const MAX_ROW_OFFSET = 27 * SECOND;

/** The threads and spaces of all accounts. */
export class Library implements LibraryHooks {
  readonly threads: SimulatedThread[] = [];
  readonly spaces: Space[] = [];
  readonly #belongings = new Map<string, Belongings>();
  readonly #byId = new Map<string, SimulatedThread>();
  readonly #listings = new Map<string, SimulatedThread[]>();
  #latest = FIRST_TIME;
  #latestStamp = 0;

  constructor(
    private readonly defaultAccount: string,
    private readonly now = () => Date.now(),
  ) {}

  /** Invents a thread. Without a `time`, it is the newest. With one, its row and its reply both have that time. */
  add(spec: ThreadSpec = {}): SimulatedThread {
    const time = Math.max(this.#latest + 1, Math.min(this.#latest + MINUTE, this.now()));
    const thread = this.place(inventThread({ seed: this.threads.length + 1, time, ...spec }), spec);
    if (spec.time !== undefined) thread.rowOffset = 0;
    return thread;
  }

  addMany(count: number, spec: ThreadSpec | ((index: number) => ThreadSpec) = {}): SimulatedThread[] {
    return Array.from({ length: count }, (_, index) =>
      this.add(typeof spec === 'function' ? spec(index) : spec),
    );
  }

  /** Adds the recorded threads at a path, each in the space that it names. */
  load(path: string, placement: Placement = {}): SimulatedThread[] {
    return readRecordedThreads(path).map((thread) =>
      this.place(thread, { space: recordedSpace(thread), ...placement }),
    );
  }

  place(
    thread: SimulatedThread,
    { account = this.defaultAccount, space, pinned = false, expired, expiresAt }: Placement,
  ) {
    thread.account = account;
    thread.space = space
      ? this.#spaceFor(typeof space === 'string' ? { title: space } : space, account)
      : undefined;
    thread.pinned = pinned;
    thread.expiresAt = expiresAt;
    thread.library = this;
    thread.rowOffset = this.rowOffsetOf(thread);
    if (expired) thread.expire();
    this.threads.push(thread);
    for (const id of [thread.uuid, thread.slug, thread.contextUuid]) this.#byId.set(id, thread);
    this.#latest = Math.max(this.#latest, thread.time);
    this.reorder();
    return thread;
  }

  addSpace(spec: SpaceSpec): Space {
    const { title, account = this.defaultAccount, uuid = seededUuid(`space ${this.spaces.length}`) } = spec;
    const blank = {
      slug: slugOf(title, uuid),
      emoji: '1f4c1',
      description: '',
      instructions: '',
      members: [],
    };
    const space = { ...blank, ...spec, uuid, account };
    this.spaces.push(space);
    return space;
  }

  /** An account's memories, skills and the like, to read or to change. */
  belongingsOf(account = this.defaultAccount): Belongings {
    const belongings = this.#belongings.get(account) ?? {};
    this.#belongings.set(account, belongings);
    return belongings;
  }

  /** By thread id or slug. */
  get(id: string): SimulatedThread | undefined {
    const thread = this.#byId.get(id);
    return thread?.uuid === id || thread?.slug === id ? thread : undefined;
  }

  getByContext(contextUuid: string): SimulatedThread | undefined {
    const thread = this.#byId.get(contextUuid);
    return thread?.contextUuid === contextUuid ? thread : undefined;
  }

  getByEntry(entryId: string): SimulatedThread | undefined {
    return this.threads.findLast((thread) => thread.turns.some((turn) => turn.id === entryId));
  }

  /** An account's main list, newest first. */
  listing(account: string): SimulatedThread[] {
    const listing =
      this.#listings.get(account) ??
      this.threads
        .filter((thread) => thread.account === account && thread.listed && thread.mode !== 'page')
        .sort(newestFirst);
    this.#listings.set(account, listing);
    return listing;
  }

  nextEditTime(): number {
    this.#latest = Math.max(this.#latest + 1, this.now());
    return this.#latest;
  }

  /** Seeded, and in either direction. But no row lies in the future, or before a change that came earlier. */
  rowOffsetOf({ uuid, time }: SimulatedThread): number {
    const share = Number.parseInt(seededUuid(`${uuid} row`).slice(0, 4), 16) / 0xffff;
    const seeded = time + Math.round((2 * share - 1) * MAX_ROW_OFFSET);
    const earliest = Math.min(time, this.#latestStamp + 1);
    const rowTime = Math.min(Math.max(seeded, earliest), Math.max(time, this.now()));
    this.#latestStamp = Math.max(this.#latestStamp, time, rowTime);
    return rowTime - time;
  }

  reorder(): void {
    this.#listings.clear();
  }

  #spaceFor(spec: SpaceSpec, account: string): Space {
    const isSame = (space: Space) =>
      spec.uuid ? space.uuid === spec.uuid : space.title === spec.title && space.account === account;
    return this.spaces.find(isSame) ?? this.addSpace({ account, ...spec });
  }
}

export function newestFirst(a: SimulatedThread, b: SimulatedThread): number {
  return b.time - a.time;
}
