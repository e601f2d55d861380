/** How many questions of each kind the account has left. */
import { asNumber, asObject, isObject } from '../base/json.ts';
import { BadReplyError, isNotFound } from '../net/errors.ts';
import type { Service } from './service.ts';

/** Our names for the service's modes. Any other keeps its own. */
const MODE_NAMES = new Map([
  ['pro_search', 'search'],
  ['pro', 'search'],
  ['research', 'deep-research'],
  ['agentic_research', 'council'],
]);

export interface Quota {
  mode: string;
  available: boolean;
  /** Null where the service gives no exact number, which is often. */
  remaining: number | null;
}

/** Sources name two addresses, each with a form of its own. */
export async function fetchQuotas(service: Service): Promise<Quota[]> {
  try {
    return await service.json({ path: '/rest/rate-limit/status' }, readStatus);
  } catch (error) {
    if (!isNotFound(error)) throw error;
    return service.json({ path: '/rest/rate-limit/all' }, readCounts);
  }
}

function readStatus(json: unknown): Quota[] {
  const quotas = Object.entries(asObject(asObject(json).modes)).flatMap(([mode, status]) => {
    if (!isObject(status) || typeof status.available !== 'boolean') return [];
    const { kind, remaining } = asObject(status.remaining_detail);
    return quota(mode, status.available, kind === 'exact' ? asNumber(remaining) : undefined);
  });
  return unlessEmpty(quotas);
}

function readCounts(json: unknown): Quota[] {
  const quotas = Object.entries(asObject(json)).flatMap(([key, remaining]) => {
    const mode = /^remaining_(.+)/.exec(key)?.[1];
    return mode && typeof remaining === 'number' ? quota(mode, remaining > 0, remaining) : [];
  });
  return unlessEmpty(quotas);
}

function quota(mode: string, available: boolean, remaining: number | undefined): Quota {
  return { mode: MODE_NAMES.get(mode) ?? mode, available, remaining: remaining ?? null };
}

function unlessEmpty(quotas: Quota[]): Quota[] {
  if (quotas.length === 0) throw new BadReplyError('the reply names no limit');
  return quotas;
}
