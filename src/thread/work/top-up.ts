/** Neither reply contains the other, so the work is read from one and topped up from the other. */
import type { Item, Run, Step } from '../model.ts';
import { sourceKey } from '../turn/sources.ts';
import { allSteps, runsIn } from './walk.ts';

/** Adds to `steps` what only `others` hold: inside the step with the same id, else at the end. */
export function topUp(steps: Step[], others: Step[]): Step[] {
  if (steps.length === 0) return others;
  if (others.length === 0) return steps;
  const known = allSteps(steps);
  const stepsById = new Map(known.map((step) => [step.id, step]));
  const runs = new Map(runsIn(known).map((run) => [runKey(run), run]));
  const seen = keysIn(known);
  const added: Step[] = [];
  for (const other of others) {
    const twin = other.id ? stepsById.get(other.id) : undefined;
    // Two commands can have the same output, so a tool's text is compared within its own step.
    const seenInStep = twin ? keysIn([twin]) : seen;
    const items = other.items.flatMap((item) => {
      if (item.kind !== 'run') return unseenPart(item, item.kind === 'code' ? seenInStep : seen);
      const run = runs.get(runKey(item.run));
      if (run) topUpRun(run, item.run);
      return run ? [] : [item];
    });
    const isNewTitle = other.items.length === 0 && other.title !== '' && !seen.has(other.title.trim());
    if (twin) twin.items = twin.items.concat(items);
    else if (items.length > 0 || isNewTitle) added.push({ ...other, items });
  }
  return steps.concat(added);
}

export function topUpRun(run: Run, other: Run): void {
  run.headline ||= other.headline;
  run.prompt ||= other.prompt;
  run.model ??= other.model;
  if (!run.answer || (run.answer.isLastMessage && other.answer?.isLastMessage === false))
    run.answer = other.answer;
  run.steps = topUp(run.steps, other.steps);
}

function runKey(run: Run): string {
  return run.kind === 'council' ? `model:${run.model}` : run.id || run.headline;
}

function keysIn(steps: Step[]): Set<string> {
  const keys = new Set<string>();
  for (const step of steps) {
    keys.add(step.title.trim());
    for (const item of step.items) for (const key of keysOf(item)) keys.add(key);
  }
  return keys;
}

function keysOf(item: Item): string[] {
  switch (item.kind) {
    case 'text':
    case 'code':
      return [item.text.trim()];
    case 'queries':
      return item.queries.map(queryKey);
    case 'sources':
      return item.sources.map(sourceKey);
    case 'files':
      return item.files.map(({ id }) => id);
    case 'run':
      return [item.run.headline, item.run.answer?.text.trim() ?? ''];
    case 'unknown':
      return [item.json];
    default:
      return [JSON.stringify(item)];
  }
}

function queryKey(query: string): string {
  return `query:${query}`;
}

function unseenPart(item: Item, seen: Set<string>): Item[] {
  if (keysOf(item).every((key) => seen.has(key))) return [];
  switch (item.kind) {
    case 'queries':
      return [{ ...item, queries: item.queries.filter((query) => !seen.has(queryKey(query))) }];
    case 'sources':
      return [{ ...item, sources: item.sources.filter((source) => !seen.has(sourceKey(source))) }];
    case 'files':
      return [{ ...item, files: item.files.filter(({ id }) => !seen.has(id)) }];
    default:
      return [item];
  }
}
