/** Signs in for a command that talks to the service. Offline commands never load this. */
import type { SessionOptions } from '../accounts/connection.ts';
import { openSession } from '../accounts/session.ts';
import { UsageError } from '../base/errors.ts';
import { SECOND } from '../base/time.ts';
import type { OnlineJob } from '../jobs/job.ts';
import { checkOwner, ownerNamer } from '../jobs/owners.ts';
import { Clock } from '../net/clock.ts';
import { explainProbeFailure } from '../net/errors.ts';
import { DEFAULT_DELAY, type DelayRange, REQUEST_GAP } from '../net/rules.ts';
import { stateFolderFor, targetFrom } from '../perplexity/target.ts';
import type { Context } from './context.ts';
import type { CommonFlags } from './flags.ts';

export function sessionOptions(context: Context): SessionOptions {
  const target = targetFrom(process.env);
  const { flags } = context;
  return {
    delay: delayRange(flags),
    config: context.config,
    target,
    stateFolder: stateFolderFor(target, context.folders.state),
    command: context.command,
    account: flags.account,
    cookiesFile: flags.cookies,
    cookiesFrom: flags.cookiesFrom,
    transport: flags.transport === 'webbridge' ? 'browser' : flags.transport,
    skipAuthCheck: flags.skipAuthCheck ?? false,
    attended: Boolean(process.stdin.isTTY && process.stderr.isTTY),
    clock: new Clock(target.timeScale),
    report: context.progress.report,
    signal: context.signal,
  };
}

/** Runs `work` with a session and an archive that is ready for writing, and closes the session after it. */
export function withOnlineJob<T>(
  context: Context,
  work: (job: OnlineJob) => Promise<T>,
  options = sessionOptions(context),
): Promise<T> {
  const { archive } = context;
  const { config, target } = options;
  archive.checkTarget(target.simulated);
  if (config.unsupported.length > 0) {
    context.progress.say(
      `${config.unsupported.join(' and ')} in ${config.path}: not supported, so nothing is committed or pushed.`,
      'WARNING',
    );
  }
  const prepareAndWork = (job: OnlineJob) => {
    checkOwner(job);
    archive.prepareForWriting({ syncedWithService: !target.simulated });
    return work(job);
  };
  return withSignedInJob(context, prepareAndWork, options);
}

/** The same for work that stores nothing: the archive is neither checked nor created. */
export async function withSignedInJob<T>(
  context: Context,
  work: (job: OnlineJob) => Promise<T>,
  options = sessionOptions(context),
): Promise<T> {
  const { config, clock } = options;
  const session = await openSession(options).catch(explainProbeFailure);
  try {
    const keepGoing = context.flags.keepGoing ?? Boolean(process.stderr.isTTY);
    const ownerOf = ownerNamer(config, session.account.key);
    return await work({ ...context.offlineJob, session, clock, ownerOf, keepGoing });
  } finally {
    await session.close();
  }
}

/** P11 */
function delayRange({ delayMin, delayMax }: CommonFlags): DelayRange {
  const min = delayMin === undefined ? DEFAULT_DELAY.min : delayMin * SECOND;
  const max = delayMax === undefined ? DEFAULT_DELAY.max : delayMax * SECOND;
  if (min < REQUEST_GAP) {
    throw new UsageError(
      `--delay-min must be at least ${REQUEST_GAP / SECOND} seconds: the pauses keep your account safe.`,
    );
  }
  if (min > max)
    throw new UsageError(`--delay-min (${min / SECOND}) must not be above --delay-max (${max / SECOND}).`);
  return { min, max };
}
