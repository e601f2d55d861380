/** Reads background sub-agent runs and places each exactly once. */
import { asArray } from '../../base/json.ts';
import { parseInstant, SECOND } from '../../base/time.ts';
import type { Answer, Item, Run, Step } from '../model.ts';
import type { Entry } from '../raw/entries.ts';
import { unique } from '../raw/values.ts';
import { statedAnswer, takeAnswer } from '../turn/answer.ts';
import type { EntryContext } from '../turn/entry-context.ts';
import { readImages } from '../turn/images.ts';
import { readReports } from '../turn/reports.ts';
import { turnStatus } from '../turn/status.ts';
import { narration, newStep } from './plain-steps.ts';
import { topUp, topUpRun } from './top-up.ts';
import { allSteps, runsIn } from './walk.ts';
import { readWork } from './work.ts';
import { hasContent } from './workflow.ts';

/** The service announces a finished run with a turn created within this time of the run's end. */
export const NOTICE_WINDOW = 10 * SECOND;

/** A main entry with the steps read from it, to which runs are added. */
export interface TurnWork {
  entry: Entry;
  steps: Step[];
}

export interface BackgroundRun {
  run: Run;
  /** Undefined when nothing but a guess could place the run. */
  endedAt: number | undefined;
}

export function readBackgroundRuns(entry: Entry, context: EntryContext): BackgroundRun[] {
  const steps = topUp(readWork(entry, context), deliveries(entry, context));
  const runs = runsIn(steps);
  const last = runs.at(-1);
  if (!last) return [{ run: runWithoutPayload(entry, steps, context), endedAt: undefined }];
  moveIntoRun(last, steps, statedAnswer(entry, context.registry));
  const updatedAt =
    parseInstant(entry.field('entry_updated_datetime')) ?? parseInstant(entry.field('updated_datetime'));
  return runs.map((run) => ({ run, endedAt: run.id ? (run.completedAt ?? updatedAt) : undefined }));
}

/** The files, reports and pictures that the entry made, as a last step. */
function deliveries(entry: Entry, { registry }: EntryContext): Step[] {
  const reports = readReports(entry, registry).flatMap(({ files }) => files);
  const items: Item[] = [
    { kind: 'files', files: unique(registry.ofEntry(entry).concat(reports)) },
    { kind: 'images', images: readImages(entry.field('media_items'), registry) },
  ];
  return items.some(hasContent) ? [newStep('', items.filter(hasContent))] : [];
}

/** Moves into the run what its entry holds beside it, which would otherwise be shown nowhere. */
function moveIntoRun(run: Run, entrySteps: Step[], stated: Answer | undefined): void {
  const beside = entrySteps
    .map((step) => ({ ...step, items: step.items.filter(({ kind }) => kind !== 'run') }))
    .filter(({ items, tool }) => items.length > 0 || tool !== 'run_subagent');
  const ranked = run.answer?.isLastMessage ? [stated, run.answer] : [run.answer, stated];
  const [best, other] = ranked.filter((answer) => answer !== undefined);
  const { answer, steps } = takeAnswer(beside, run.status, best);
  run.answer = answer;
  run.steps = run.steps.concat(
    steps,
    other && other.text.trim() !== best?.text.trim() ? narration(other.text) : [],
  );
}

function runWithoutPayload(entry: Entry, steps: Step[], context: EntryContext): Run {
  const status = turnStatus(entry, context.lockedReason);
  return {
    kind: 'sub-agent',
    id: '',
    headline: '',
    model: entry.text('display_model') || undefined,
    prompt: entry.text('query_str'),
    status,
    completedAt: undefined,
    matchedByTime: false,
    ...takeAnswer(steps, status, statedAnswer(entry, context.registry)),
    sources: context.sources,
  };
}

/**
 * Puts each run at its anchor (a turn's stub with the run's id), else in the notice nearest in time. Returns
 * those that fit neither.
 */
export function placeRuns(runs: BackgroundRun[], turns: TurnWork[]): Run[] {
  if (runs.length === 0) return [];
  const anchors = findAnchors(turns);
  const nearestNotice = noticeFinder(turns);
  const unplaced: Run[] = [];
  for (const { run, endedAt } of runs) {
    const fillAnchor = anchors.get(run.id);
    const notice = endedAt === undefined ? undefined : nearestNotice(endedAt);
    if (fillAnchor) fillAnchor(run);
    else if (notice) notice.steps.push(newStep('', [{ kind: 'run', run: { ...run, matchedByTime: true } }]));
    else unplaced.push(run);
  }
  return unplaced;
}

/** For each run id that a turn names, the way to put the run there. */
function findAnchors(turns: TurnWork[]): Map<string, (run: Run) => void> {
  const anchors = new Map<string, (run: Run) => void>();
  for (const step of allSteps(turns.flatMap(({ steps }) => steps))) {
    for (const item of step.items) {
      if (item.kind === 'run' && item.run.id && !anchors.has(item.run.id))
        anchors.set(item.run.id, anchorFiller(step, item));
    }
  }
  return anchors;
}

/** The run replaces the anchor, whose status can lag. A second run with that id follows the first. */
function anchorFiller(step: Step, item: Extract<Item, { kind: 'run' }>): (run: Run) => void {
  const anchor = item.run;
  return (run) => {
    topUpRun(run, anchor);
    if (item.run === anchor) item.run = run;
    else step.items.push({ kind: 'run', run });
  };
}

export function isNotice(entry: Entry): boolean {
  return entry.text('trigger') === 'subagent_result';
}

function noticeFinder(turns: TurnWork[]): (time: number) => TurnWork | undefined {
  const slotOf = (time: number) => Math.floor(time / NOTICE_WINDOW);
  const slots = new Map<number, TurnWork[]>();
  for (const turn of turns) {
    const { createdAt, workflow } = turn.entry;
    if (createdAt === undefined || !isNotice(turn.entry) || asArray(workflow.steps).length > 0) continue;
    slots.set(slotOf(createdAt), (slots.get(slotOf(createdAt)) ?? []).concat(turn));
  }
  return (time) => {
    const gap = (turn: TurnWork) => Math.abs((turn.entry.createdAt ?? 0) - time);
    const nearby = [-1, 0, 1].flatMap((shift) => slots.get(slotOf(time) + shift) ?? []);
    return nearby
      .filter((turn) => gap(turn) <= NOTICE_WINDOW)
      .sort((left, right) => gap(left) - gap(right))[0];
  };
}
