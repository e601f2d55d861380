import { PplxError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { MINUTE, SECOND } from '../../base/time.ts';
import type { Thread, Turn } from '../../thread/model.ts';
import type { OnlineJob } from '../job.ts';
import type { Upload } from './attachments.ts';

const DEFAULT_TIMEOUT = 10 * MINUTE;

export type AskUpdate =
  /** From here on the question may have gone out. `advice` is for a user who hears no more of it. */
  | { type: 'sending'; advice: string }
  /** Once, as soon as the question is known to have a thread. */
  | { type: 'thread'; uuid: string }
  /** The turn so far. Its answer may be half written. */
  | { type: 'turn'; turn: Turn };

export type UpdateListener = (update: AskUpdate) => void;

/** The service has said that it will not answer. */
export class AnswerFailedError extends PplxError {}

/** What is known so far about one question. It outlives any error, so that there is always a result. */
export class Inquiry {
  /** How long the answer may make no headway. */
  readonly timeout: number;
  uuid: string | undefined;
  contextUuid: string | undefined;
  spaceUuid: string | undefined;
  turn: Turn | undefined;
  /** The thread that the question follows up. */
  continues: string | undefined;
  /** The thread is in no list, so no sync will find it. */
  incognito = false;
  uploads: Upload[] = [];
  /** How many turns are known to come before the question's own. */
  earlierTurns = 0;
  /** `wait` wants the thread's last turn, and a question the one that it added. */
  wantsLast = false;

  constructor(
    readonly job: OnlineJob,
    seconds: number | undefined,
    private readonly onUpdate: UpdateListener,
  ) {
    this.timeout = seconds === undefined ? DEFAULT_TIMEOUT : seconds * SECOND;
  }

  get isSettled(): boolean {
    return this.turn !== undefined && this.turn.status.kind !== 'answering';
  }

  /** The first id stands: a follow-up's events need not name the thread as its URL does. */
  identify(uuid: string): void {
    if (this.uuid || !uuid) return;
    this.uuid = oneLine(uuid);
    this.onUpdate({ type: 'thread', uuid: this.uuid });
  }

  learn(thread: Thread, turn: Turn | undefined): void {
    this.contextUuid ??= thread.contextUuid;
    this.spaceUuid ??= thread.space?.uuid;
    if (!turn) return;
    this.turn = turn;
    this.onUpdate({ type: 'turn', turn });
  }

  /** The question's own turn, and never the one before it. */
  turnIn({ turns }: Thread): Turn | undefined {
    const known = turns.find(({ id }) => id === this.turn?.id);
    if (known) return known;
    const later = turns.slice(this.earlierTurns);
    return this.wantsLast ? later.findLast(({ isNotice }) => !isNotice) : later[0];
  }
}
