/**
 * One machine syncs a shared archive at a time. It renews its claim for as long as it runs, and the others go by
 * whether they see the claim change. So no two clocks are compared, and a dead machine holds up nobody for long.
 */
import type { Archive } from '../archive/archive.ts';
import {
  type MachineNotice,
  noticesOfOthers,
  postNotice,
  withdrawNotice,
} from '../archive/state/machines.ts';
import { TryLaterError } from '../base/errors.ts';
import { removeFile } from '../base/files.ts';
import { shortHash } from '../base/hash.ts';
import { machineId } from '../base/machine.ts';
import { SECOND } from '../base/time.ts';
import { inform, type OnlineJob } from '../jobs/job.ts';

const RENEWAL_INTERVAL = 20 * SECOND;
/** With a simulator, whose waits are shortened. */
const SHORTEST_RENEWAL_INTERVAL = 0.5 * SECOND;
/** Two minutes, which leaves a synced drive time to deliver one. */
const RENEWALS_TO_WAIT_FOR = 6;
const LOOKS_PER_RENEWAL = 10;

/** Throws a `TryLaterError` while another machine is syncing. The job that `work` gets may be stopped by one too. */
export async function withMachineClaim<T>(job: OnlineJob, work: (job: OnlineJob) => Promise<T>): Promise<T> {
  const { archive, clock } = job;
  const account = job.session.account.key;
  const subject = `sync-${shortHash(account)}` as const;
  const interval = Math.max(clock.scaled(RENEWAL_INTERVAL), SHORTEST_RENEWAL_INTERVAL);
  const others = new ClaimWatch(archive);
  await waitOutClaims(job, others, interval);

  postNotice(archive, subject, { account });
  const outranked = new AbortController();
  const timer = setInterval(() => {
    try {
      postNotice(archive, subject, { account });
      // Both began before either claim had arrived. Each applies this rule, so one of them goes on.
      const rival = others.renewed().find((claim) => claim.machineId < machineId());
      if (rival) outranked.abort(standBack(archive, rival));
    } catch {
      // The sync meets the same trouble with the disk, and reports it.
    }
  }, interval);
  try {
    return await work({ ...job, signal: AbortSignal.any([job.signal, outranked.signal]) });
  } finally {
    clearInterval(timer);
    withdrawNotice(archive, subject);
  }
}

/** Returns once the others' claims are withdrawn, or have stood still for so long that they are removed. */
async function waitOutClaims(job: OnlineJob, others: ClaimWatch, interval: number): Promise<void> {
  const [first] = others.claims;
  if (!first) return;
  inform(job, `${first.machineName} has begun a sync of this archive. Checking whether it is still running.`);
  for (let look = 0; look < RENEWALS_TO_WAIT_FOR * LOOKS_PER_RENEWAL && others.claims.length > 0; look++) {
    await job.clock.sleep(interval / LOOKS_PER_RENEWAL, job.signal);
    const [living] = others.renewed();
    if (living) throw standBack(job.archive, living);
  }
  for (const { path } of others.claims) removeFile(path);
}

class ClaimWatch {
  /** Those of other machines, at the last look. */
  claims: MachineNotice[];

  constructor(private readonly archive: Archive) {
    this.claims = noticesOfOthers(archive, 'sync');
  }

  /** Looks again. A claim that has only just appeared proves nothing, since a drive may deliver an old one late. */
  renewed(): MachineNotice[] {
    const before = new Map(this.claims.map(({ path, renewedAt }) => [path, renewedAt]));
    this.claims = noticesOfOthers(this.archive, 'sync');
    return this.claims.filter(({ path, renewedAt }) => {
      const earlier = before.get(path);
      return earlier && renewedAt && renewedAt !== earlier;
    });
  }
}

function standBack({ root }: Archive, { machineName }: MachineNotice): TryLaterError {
  return new TryLaterError(
    `Another machine, ${machineName}, is syncing ${root}, so this one stands back. Try again when it has finished.`,
  );
}
