import { asString } from '../../base/json.ts';
import type { Status } from '../model.ts';
import type { Entry } from '../raw/entries.ts';

export const COMPLETED: Status = { kind: 'completed', raw: '' };

const KINDS = new Map<string, Status['kind']>([
  ['', 'completed'],
  ['COMPLETED', 'completed'],
  ['PENDING', 'answering'],
  ['IN_PROGRESS', 'answering'],
  ['RUNNING', 'answering'],
  ['AWAITING_NEXT_STEPS', 'paused'],
  ['AWAITING_USER', 'awaiting-user'],
  ['CANCELED', 'canceled'],
  ['CANCELLED', 'canceled'],
  ['BLOCKED', 'blocked'],
  ['FAILED', 'failed'],
]);

/** The lock is stamped on finished entries too, so it only explains a stop and never makes one. */
export function readStatus(value: unknown, lockedReason = ''): Status {
  const raw = asString(value);
  const kind = KINDS.get(raw.toUpperCase().replace('WORKFLOW_', '')) ?? 'unknown';
  const isStopped = kind === 'paused' || kind === 'blocked';
  return { kind: isStopped && lockedReason === 'spending_limit_exceeded' ? 'limit' : kind, raw };
}

/** The entry's own status. If its copies differ, one was read while the turn was still being answered. */
export function entryStatus(entry: Entry, lockedReason: string): Status {
  const statuses = entry.copies.map((copy) => readStatus(copy.status, lockedReason));
  return statuses.find(({ kind }) => kind !== 'completed') ?? statuses[0] ?? COMPLETED;
}

/** The workflow knows better than the entry, which says `completed` even of a cancelled turn. */
export function turnStatus(entry: Entry, lockedReason: string): Status {
  const own = entryStatus(entry, lockedReason);
  const workflow = readStatus(entry.workflow.status, lockedReason);
  if (workflow.raw === '') return own;
  if (workflow.kind === 'canceled' || workflow.kind === 'limit') return workflow;
  // A workflow also waits between the steps of a turn that is still running.
  if (own.kind === 'answering' || own.kind === 'failed') return own;
  return workflow.kind === 'completed' && own.kind === 'unknown' ? own : workflow;
}
