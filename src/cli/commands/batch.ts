import { resolve } from 'node:path';
import { namedAccount } from '../../accounts/account.ts';
import { count } from '../../base/text.ts';
import type { OnlineJob } from '../../jobs/job.ts';
import { asAccountRun, noteFailedStart, type WithGaps } from '../../jobs/sync/account-run.ts';
import { type BatchResult, runBatch } from '../../jobs/sync/batch.ts';
import type { PlanOptions } from '../../jobs/sync/plan.ts';
import type { Context, Line } from '../context.ts';
import { gapLines } from '../gap-summary.ts';
import { sessionOptions, withOnlineJob } from '../online.ts';
import { failureLines, figures, stopReason, tallyJson, tallyLines } from '../summary.ts';

export async function run(context: Context, flags: PlanOptions): Promise<void> {
  const result = await withAccountRun(context, (job) => runBatch(job, flags));
  context.print(batchJson(context, result), () => [...batchLines(context, result), ...closingLines(result)]);
  context.conclude(result);
}

export function withAccountRun<Result extends BatchResult>(
  context: Context,
  work: (job: OnlineJob) => Promise<Result>,
): Promise<WithGaps<Result>> {
  const options = sessionOptions(context);
  const { archive, flags } = context;
  const name = namedAccount(options.config, flags.account);
  // A second batch must end at once, before its probe has waited in line to learn whose account it is.
  archive.claimBatch(name ?? `whoever is in ${flags.cookies ? resolve(flags.cookies) : 'the saved login'}`);

  let signedIn = false;
  const run = (job: OnlineJob) => {
    signedIn = true;
    return asAccountRun(job, () => work(job));
  };
  return withOnlineJob(context, run, options).catch(async (error) => {
    if (!signedIn) await noteFailedStart(archive, name, error);
    throw error;
  });
}

export function batchJson({ archive }: Context, result: WithGaps<BatchResult>) {
  const { listing, tally, resting, remaining, failures } = result;
  const { account, threads } = listing.library;

  return {
    account,
    out: archive.root,
    listed: threads.length,
    ...tallyJson(tally),
    resting,
    remaining,
    failures,
    stopped: stopReason(result),
    gaps: result.gaps ?? null,
  };
}

/** The last word of a run, so that nobody takes the lines before it to mean that all is well. */
export function closingLines({ gaps }: WithGaps<BatchResult>): Line[] {
  return gaps ? gapLines(gaps, 'none') : ['The archive is not complete: the run stopped before its end.'];
}

export function batchLines(
  { archive }: Context,
  { listing, tally, resting, remaining, failures }: BatchResult,
): Line[] {
  const { updated, unchanged, expired, deleted } = tally;
  return [
    `Threads of ${listing.library.account}: ${figures({ new: tally.new, updated, unchanged, expired, deleted })}.`,
    ...tallyLines(tally),
    resting > 0 &&
      `${count(resting, 'thread')} kept failing and will be tried later: see \`pplx-export status\`, or use --full.`,
    remaining > 0 && `${count(remaining, 'thread')} still to fetch; run again to go on.`,
    ...failureLines(failures),
    `Archive: ${archive.root}`,
  ];
}
