/** Ways through the steps of a turn or run. */
import type { Item, Run, Step } from './model.ts';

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

/** These steps and those of the runs nested in them, at any depth, in reading order. */
export function allSteps(steps: Step[], found: Step[] = []): Step[] {
  for (const step of steps) {
    found.push(step);
    for (const item of step.items) if (item.kind === 'run') allSteps(item.run.steps, found);
  }
  return found;
}
