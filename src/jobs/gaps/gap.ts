import type { Attempt } from '../../archive/state/attempts.ts';
import { retryAt } from '../../archive/state/attempts.ts';
import { shellQuote } from '../../base/text.ts';
import { formatLocal } from '../../base/time.ts';

/** Something that the archive lacks. `status`, the closing summaries and the reader all show these. */
export interface Gap {
  kind:
    | 'not-fetched'
    | 'behind'
    | 'failing'
    | 'damaged'
    | 'no-answer'
    | 'second-reply'
    | 'lesser-copy'
    | 'file'
    | 'space'
    | 'account-part'
    | 'sweep'
    | 'sync';
  account: string | null;
  /** Of the thread or the space. */
  uuid: string | null;
  title: string | null;
  /** The file, or the part of the account. */
  name: string | null;
  reason: string;
  /** Null when there is nothing to do. */
  remedy: string | null;
  /** No run can mend it. */
  final: boolean;
}

export const RUN_SYNC = 'Run `pplx-export sync`.';
export const SIGN_IN_AND_SYNC = 'Run `pplx-export login`, then `pplx-export sync`.';

export function gap(facts: Partial<Gap> & Pick<Gap, 'kind' | 'reason'>): Gap {
  const { kind, account = null, uuid = null, title = null, name = null, reason, final = false } = facts;
  const { remedy = final ? null : RUN_SYNC } = facts;
  return { kind, account, uuid, title, name, reason, remedy, final };
}

/** The remedy for something that keeps failing, and that a plain sync leaves alone until `dueAt`. */
export function runSyncAt(dueAt: number): string {
  return dueAt <= Date.now()
    ? RUN_SYNC
    : `Run \`pplx-export sync\` after ${formatLocal(dueAt)}, or \`pplx-export sync --full\` now. If that fails too, save it by hand from Perplexity.`;
}

/** The remedy with its commands aimed at one account. */
export function aimedAt(account: string, remedy: string): string {
  const flag = ` --account ${/^[\w.@-]+$/.test(account) ? account : shellQuote(account)}`;
  return remedy.replace(/`pplx-export (?:sync|login)(?=[ `])/g, (command) => command + flag);
}

/** What can be done about an item that keeps failing. `byHand` says how to save it without us. */
export function outlookOf(attempt: Attempt, byHand: string): Pick<Gap, 'remedy' | 'final'> {
  return attempt.unavailable
    ? { remedy: `${byHand} Each sweep asks again.`, final: true }
    : { remedy: runSyncAt(retryAt(attempt)), final: false };
}

/** Whether so much is given up on that the fault is likely ours, and none of it may count as final (G4). */
export function isTooMany(givenUp: number, threads: number): boolean {
  return givenUp > 10 && givenUp > threads / 10;
}

export const REPORT_IT =
  'So many suggest that Perplexity has changed. Update pplx-export and run `pplx-export sync --full`, ' +
  'or report it with the output of `pplx-export doctor --json`.';
