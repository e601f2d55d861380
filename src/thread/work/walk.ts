import type { Item, Run, Step, ThreadFile, Turn } from '../model.ts';

/** Far beyond real threads. A run nested deeper is shown as JSON, so that no reply can exhaust the stack. */
export const MAX_RUN_DEPTH = 16;

type ItemOf<Kind extends Item['kind']> = Extract<Item, { kind: Kind }>;

/** The items of one kind in these steps, without those of nested runs. */
export function itemsIn<Kind extends Item['kind']>(steps: Step[], kind: Kind): ItemOf<Kind>[] {
  const isWanted = (item: Item): item is ItemOf<Kind> => item.kind === kind;
  const found: ItemOf<Kind>[] = [];
  for (const step of steps) {
    for (const item of step.items) if (isWanted(item)) found.push(item);
  }
  return found;
}

export function runsIn(steps: Step[]): Run[] {
  return itemsIn(steps, 'run').map(({ run }) => run);
}

/** What a turn lists beside its steps. */
export function runsAndReplies(steps: Step[]): Pick<Turn, 'council' | 'runs' | 'replies'> {
  return {
    council: runsIn(steps).filter(({ kind }) => kind === 'council'),
    runs: runsIn(steps).filter(({ kind }) => kind === 'sub-agent'),
    replies: itemsIn(steps, 'replies').flatMap(({ replies }) => replies),
  };
}

/** These steps and those of the runs nested in them, at any depth, in reading order. */
export function allSteps(steps: Step[], found: Step[] = []): Step[] {
  for (const step of steps) {
    found.push(step);
    for (const item of step.items) if (item.kind === 'run') allSteps(item.run.steps, found);
  }
  return found;
}

/** Every file that the turn or its work names, perhaps more than once. */
export function filesIn(turn: Turn): ThreadFile[] {
  const steps = allSteps(turn.steps);
  const images = [...turn.images, ...itemsIn(steps, 'images').flatMap((item) => item.images)];
  return [
    turn.uploads,
    turn.files,
    ...itemsIn(steps, 'replies').flatMap(({ replies }) => replies.map(({ uploads }) => uploads)),
    ...itemsIn(steps, 'files').map(({ files }) => files),
    ...turn.reports.map(({ files }) => files),
    images.flatMap(({ file }) => file ?? []),
  ].flat();
}
