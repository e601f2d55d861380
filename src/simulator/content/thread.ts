import type { JsonObject } from '../../base/json.ts';
import { seededUuid, serviceTime } from './ids.ts';
import { inventTurn, unfinishedEntry } from './invent-turn.ts';
import { type Form, MODES, type Mode, type Space, type Turn, type TurnSpec } from './specs.ts';

export interface ThreadParts {
  uuid: string;
  slug: string;
  contextUuid: string;
  token: string;
  title: string;
  mode: Mode;
  time: number;
  turns: Turn[];
  /** A recorded thread is served as it was recorded, apart from what has been edited since. */
  recordedMetadata?: JsonObject;
}

/** What a thread needs from its library when it is edited. */
export interface LibraryHooks {
  nextEditTime(): number;
  rowOffsetOf(thread: SimulatedThread): number;
  reorder(): void;
}

/** A thread on the service, with all that its owner or the service can do to it. */
export class SimulatedThread {
  readonly uuid: string;
  readonly slug: string;
  readonly contextUuid: string;
  readonly token: string;
  readonly mode: Mode;
  readonly turns: Turn[];
  title: string;
  time: number;
  /** Milliseconds by which its row in a list is later than its reply. */
  rowOffset = 0;
  account = 'alice';
  space: Space | undefined;
  pinned = false;
  expiresAt: string | undefined;
  /** False for a thread that can be read but that the main list leaves out. */
  listed = true;
  gone: 'ENTRY_DELETED' | 'ENTRY_EXPIRED' | undefined;
  /** How many more reads answer 404. */
  missingReads = 0;
  /** How many more reads find the last turn unfinished. */
  pendingReads = 0;
  /** While set, reads get this in the thread's stead, and lists still tell the truth. See `copy`. */
  standIn: SimulatedThread | undefined;
  library: LibraryHooks = { nextEditTime: Date.now, rowOffsetOf: () => 0, reorder() {} };
  readonly #recordedMetadata: JsonObject | undefined;
  #edits = 0;

  constructor(parts: ThreadParts) {
    this.uuid = parts.uuid;
    this.slug = parts.slug;
    this.contextUuid = parts.contextUuid;
    this.token = parts.token;
    this.mode = parts.mode;
    this.turns = parts.turns;
    this.title = parts.title;
    this.time = parts.time;
    this.#recordedMetadata = parts.recordedMetadata;
  }

  appendTurn(spec: TurnSpec = {}, mode = this.mode): void {
    this.#touch();
    const question = spec.question ?? `Follow-up ${this.turns.length + 1} on ${this.title}`;
    this.turns.push(
      inventTurn(seededUuid(`${this.uuid} edit ${this.#edits}`), this.time, mode, { ...spec, question }),
    );
  }

  /** The entry keeps its id and place, and the old answer is nowhere to be had. Turns count from 0. */
  rewriteAnswer(index: number, answer: string): void {
    const old = this.turns[index];
    if (!old) throw new RangeError(`"${this.title}" has no turn ${index}`);
    this.turns[index] = inventTurn(old.id, old.time, this.mode, { question: old.question, answer });
    this.#touch();
  }

  removeTurn(index: number): void {
    this.turns.splice(index, 1);
    this.#touch();
  }

  rename(title: string): void {
    this.title = title;
    this.#touch();
  }

  /** Does not advance the thread's time, so only a full listing shows it. */
  moveTo(space: Space | undefined): void {
    this.space = space;
    this.#edits++;
  }

  leaveAnswering(reads = Number.POSITIVE_INFINITY): void {
    this.pendingReads = reads;
  }

  finishAnswering(): void {
    this.pendingReads = 0;
  }

  /** Out of the main list, still readable. */
  unlist(): void {
    this.listed = false;
    this.library.reorder();
  }

  delete(): void {
    this.gone = 'ENTRY_DELETED';
    this.unlist();
  }

  /** Purged, yet still listed. */
  expire(): void {
    this.gone = 'ENTRY_EXPIRED';
  }

  /** The thread as it is now, or its first turns, to serve as a `standIn`. Edits of the copy keep its time. */
  copy(turnCount = this.turns.length): SimulatedThread {
    const copy = new SimulatedThread({ ...this, turns: this.turns.slice(0, turnCount) });
    copy.account = this.account;
    copy.space = this.space;
    copy.library = { ...copy.library, nextEditTime: () => copy.time };
    return copy;
  }

  /** The reply for some turns, by default all of them, without the paging fields. */
  reply(form: Form = 'plain', turns = this.turns) {
    const isVerbatim = this.#recordedMetadata && this.#edits === 0;
    const stamp = isVerbatim ? {} : this.#threadFields();
    const unfinished = this.pendingReads > 0 ? this.turns.at(-1) : undefined;
    const entryOf = (turn: Turn) =>
      turn === unfinished ? unfinishedEntry(turn.entry(form)) : turn.entry(form);
    return {
      thread_metadata: { ...this.#metadata(), ...(unfinished && { thread_status: null }) },
      entries: turns.map((turn): JsonObject => ({ ...entryOf(turn), ...stamp })),
      background_entries: turns.flatMap((turn) => turn.background(form)),
    };
  }

  #metadata(): JsonObject {
    const current = { title: this.title, updated_at: serviceTime(this.time) };
    if (this.#recordedMetadata) return { ...this.#recordedMetadata, ...(this.#edits > 0 && current) };
    const createdAt = serviceTime(this.turns[0]?.time ?? this.time);
    return {
      ...current,
      created_at: createdAt,
      mode: MODES[this.mode].number,
      thread_status: 'completed',
      locked_reason: null,
    };
  }

  #threadFields(): JsonObject {
    const { space } = this;
    return {
      context_uuid: this.contextUuid,
      thread_url_slug: this.slug,
      thread_title: this.title,
      updated_datetime: serviceTime(this.time),
      read_write_token: this.token,
      author_username: this.account,
      collection_info: space && { ...spaceSummary(space), instructions: space.instructions },
    };
  }

  #touch(): void {
    this.#edits++;
    this.time = this.library.nextEditTime();
    this.rowOffset = this.library.rowOffsetOf(this);
    this.library.reorder();
  }
}

export function spaceSummary({ uuid, title, emoji, slug }: Space): JsonObject {
  return { uuid, title, emoji, slug };
}

/** All invented tokens begin alike, so that a leak of any is found by one search. */
export function inventToken(uuid: string): string {
  return `simsecret-rw-${seededUuid(`${uuid} token`)}`;
}
