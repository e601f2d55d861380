import { asArray, asNumber, asObject } from '../base/json.ts';
import { BadReplyError } from '../net/errors.ts';
import type { Service } from './service.ts';

export interface CreditUsage {
  usage_cents: number | null;
  meter_usage: unknown[];
}

export function fetchCreditUsage(service: Service, contextUuid: string): Promise<CreditUsage> {
  const call = { path: '/rest/billing/credits/thread-usage', query: { thread_id: contextUuid } };
  return service.json(call, (json) => {
    const reply = asObject(json);
    if (!('usage_cents' in reply)) throw new BadReplyError('the reply holds no figure');
    return { usage_cents: asNumber(reply.usage_cents) ?? null, meter_usage: asArray(reply.meter_usage) };
  });
}
