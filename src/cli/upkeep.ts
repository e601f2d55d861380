/** What the upkeep commands share. Most have an offline form, which must not load the network code. */
import { describeError, SignInError } from '../base/errors.ts';
import { count, oneLine } from '../base/text.ts';
import type { JobResult, OnlineJob } from '../jobs/job.ts';
import type { FetchedSpaces } from '../jobs/spaces/fetch.ts';
import type { Moves } from '../jobs/spaces/moves.ts';
import type { SpacePages } from '../jobs/spaces/pages.ts';
import type { CheckedCandidate } from '../jobs/sync-deleted.ts';
import type { Context } from './context.ts';
import { failureLines, figures } from './summary.ts';

type Line = string | false | undefined;

export const DAMAGE_REMEDY = '`pplx-export verify --repair` queues damaged threads for the next sync.';

export async function online<T>(context: Context, work: (job: OnlineJob) => Promise<T>): Promise<T> {
  const { withOnlineJob } = await import('./online.ts');
  return withOnlineJob(context, work);
}

/** Works as a further account of the config. That it has no login fails its share and not the run. */
export async function asOtherAccount(
  context: Context,
  account: string,
  work: (job: OnlineJob) => Promise<JobResult>,
): Promise<JobResult> {
  const { sessionOptions, withOnlineJob } = await import('./online.ts');
  try {
    return await withOnlineJob(context, work, { ...sessionOptions(context), account });
  } catch (error) {
    if (!(error instanceof SignInError)) throw error;
    return { failures: [{ id: account, title: '', reason: error.message }] };
  }
}

/** Prints a result with its failures, and ends the command accordingly. */
export function finish(
  context: Context,
  result: JobResult,
  json: object,
  lines: () => Line[],
  remedy?: string,
): void {
  const { failures, stoppedBy } = result;
  context.print({ ...json, failures, stopped: stoppedBy ? describeError(stoppedBy) : null }, () => [
    ...shown(lines()),
    ...failureLines(failures, remedy),
  ]);
  context.conclude(result);
}

export function shown(lines: Line[]): string[] {
  return lines.filter((line) => typeof line === 'string');
}

export function remainingLine(remaining: number, noun: string): Line {
  return remaining > 0 && `${count(remaining, noun)} still to do; run again to go on.`;
}

export function keptEditLines(keptEdits: string[] = []): string[] {
  return keptEdits.map((path) => `Your hand edit is kept as ${path}`);
}

export function deletionCounts(checked: CheckedCandidate[]) {
  const amount = (wanted: string) => checked.filter(({ verdict }) => verdict === wanted).length;
  return { deleted: amount('deleted'), expired: amount('expired'), present: amount('present') };
}

export function deletionLines(checked: CheckedCandidate[], remaining: number): Line[] {
  const { deleted, expired, present } = deletionCounts(checked);
  const gone = checked.filter(({ verdict }) => verdict !== 'present');
  return [
    `Threads that left the library: ${figures({ deleted, expired, 'still there': present })}.`,
    ...gone.map(({ verdict, title, uuid }) => `  ${verdict}: ${oneLine(title)} (${uuid})`),
    gone.length > 0 && 'They are marked as gone, and their files stay.',
    remainingLine(remaining, 'check'),
  ];
}

/** The steps that concern spaces; those that did not run are undefined. */
export interface SpaceSteps {
  spaces?: FetchedSpaces | undefined;
  moves?: Moves | undefined;
  pages?: SpacePages | undefined;
}

export function spacesJson({ spaces, moves, pages }: SpaceSteps) {
  return {
    saved: [...(spaces?.saved ?? [])],
    refused: spaces?.refused.map(({ slug }) => slug) ?? [],
    moved: moves?.moved ?? [],
    changed: pages?.changed ?? [],
    contents: pages?.contents ?? null,
    kept_edits: [...(moves?.keptEdits ?? []), ...(pages?.keptEdits ?? [])],
  };
}

export function spacesLines(steps: SpaceSteps): Line[] {
  const { saved, refused, contents, kept_edits } = spacesJson(steps);
  return [
    saved.length + refused.length > 0 &&
      `Spaces: ${figures({ saved: saved.length, refused: refused.length })}.`,
    steps.moves && `Threads that changed space: ${steps.moves.moved.length || 'none'}.`,
    ...keptEditLines(kept_edits),
    contents !== null && `Contents: ${contents}`,
  ];
}
