import { formatAmount, oneLine } from '../../base/text.ts';
import { explainFailure } from '../../jobs/fetch/request-failures.ts';
import { fetchQuotas, type Quota } from '../../perplexity/quota.ts';
import type { Context } from '../context.ts';

export async function run(context: Context): Promise<void> {
  const quotas = await context.archive
    .online((job) => fetchQuotas(job.session.service), { storesNothing: true })
    .catch((error) => {
      throw explainFailure(error, 'The limits could not be fetched');
    });
  const width = Math.max(...quotas.map(({ mode }) => oneLine(mode).length));
  context.print({ quotas }, () =>
    quotas.map((quota) => `${oneLine(quota.mode).padEnd(width)}  ${whatIsLeft(quota)}`),
  );
}

function whatIsLeft({ available, remaining }: Quota): string {
  if (!available) return 'used up, or not in your plan';
  return remaining === null ? 'available; Perplexity gives no number' : `${formatAmount(remaining)} left`;
}
