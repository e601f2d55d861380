/** Cuts an earlier copy of a turn down to the parts that are shown nowhere else. */
import { isFullyOffered } from '../files/assets.ts';
import type { Image, Item, Run, Status, Step, Thread, ThreadFile, Turn } from '../model.ts';
import { newStep } from '../work/plain-steps.ts';
import { runsAndReplies } from '../work/walk.ts';
import type { ShownContent } from './shown-content.ts';

/**
 * What can be compared: what was `said` (reports and the council's answers), also the other `results`
 * (those of sub-agents, files, sources and pictures), or also the `work` that led to them.
 */
export type Extent = 'said' | 'results' | 'work';

interface Comparison {
  shown: ShownContent;
  extent: Extent;
  /** The status of the innermost turn or run, or of an unfinished one around it. */
  progress: Status;
}

export const EMPTY_TURN: Turn = {
  number: 0,
  id: '',
  createdAt: undefined,
  model: undefined,
  querySource: undefined,
  status: { kind: 'completed', raw: '' },
  isNotice: false,
  question: '',
  replies: [],
  uploads: [],
  steps: [],
  council: [],
  runs: [],
  answer: undefined,
  sources: [],
  reports: [],
  openQuestions: [],
  images: [],
  files: [],
  variant: undefined,
  relatedQueries: [],
};

/** Undefined when nothing is lost. */
export function lostParts(turn: Turn, shown: ShownContent, extent: Extent): Turn | undefined {
  const comparison = { shown, extent, progress: turn.status };
  const steps = lostSteps(turn.steps, comparison);
  const reports = turn.reports.filter((report) => !shown.hasReport(report));
  const inAnswer = turn.answer?.images.map(({ image }) => image) ?? [];
  const parts = {
    steps,
    reports,
    uploads: lostFiles(turn.uploads, comparison),
    files: lostFiles(turn.files, comparison),
    images: lostImages([...inAnswer, ...turn.images], comparison),
    // The list stays whole, because marks count its positions.
    sources: reports.length > 0 || lacksSources(turn, comparison) ? turn.sources : [],
  };
  if (Object.values(parts).every(({ length }) => length === 0)) return undefined;
  const { number, id, createdAt, model } = turn;
  return { ...EMPTY_TURN, ...parts, ...runsAndReplies(steps), number, id, createdAt, model };
}

/** The same for the runs and files that no turn shows. The copy's turns must be `shown` by now. */
export function lostUnplaced(copy: Thread, shown: ShownContent, extent: Extent): Turn | undefined {
  const steps = copy.unplacedRuns.map((run) => newStep('', [{ kind: 'run', run }]));
  const status: Status = { kind: copy.finished ? 'completed' : 'answering', raw: '' };
  return lostParts({ ...EMPTY_TURN, status, steps, files: copy.files }, shown, extent);
}

/** What a turn or run lists while it is being written is provisional, and is no loss when it changes. */
function isFinal({ extent, progress }: Comparison): boolean {
  return extent !== 'said' && progress.kind !== 'answering';
}

function lacksSources({ sources }: Turn | Run, comparison: Comparison): boolean {
  return isFinal(comparison) && sources.some((source) => !comparison.shown.hasSource(source));
}

function lostImages(images: Image[], comparison: Comparison): Image[] {
  return isFinal(comparison) ? images.filter((image) => !comparison.shown.hasImage(image)) : [];
}

function lostFiles(files: ThreadFile[], comparison: Comparison): ThreadFile[] {
  if (comparison.extent === 'said') return [];
  return files.filter(
    (file) => (isFullyOffered(file) || isFinal(comparison)) && !comparison.shown.hasFile(file),
  );
}

function lostSteps(steps: Step[], comparison: Comparison): Step[] {
  return steps.flatMap((step) => {
    // A run in the foreground leaves its result on the step that started it.
    const holdsResult = step.tool === 'run_subagent';
    const comparesWork =
      isFinal(comparison) &&
      step.status.kind !== 'answering' &&
      (comparison.extent === 'work' || holdsResult);
    const items = step.items.flatMap((item) => lostItem(item, comparison, comparesWork) ?? []);
    return items.length > 0 ? [{ ...step, items }] : [];
  });
}

function lostItem(item: Item, comparison: Comparison, comparesWork: boolean): Item | undefined {
  const { shown } = comparison;
  switch (item.kind) {
    case 'run': {
      const run = lostRun(item.run, comparison);
      return run && { kind: 'run', run };
    }
    case 'files': {
      const files = lostFiles(item.files, comparison);
      return files.length > 0 ? { kind: 'files', files } : undefined;
    }
    case 'images': {
      const images = lostImages(item.images, comparison);
      return images.length > 0 ? { kind: 'images', images } : undefined;
    }
    case 'sources': {
      const sources = isFinal(comparison) ? item.sources.filter((source) => !shown.hasSource(source)) : [];
      return sources.length > 0 ? { kind: 'sources', sources } : undefined;
    }
    case 'replies':
      return comparison.extent !== 'said' && !shown.hasItem(item) ? item : undefined;
    case 'text':
    case 'code':
      return comparesWork && !shown.hasText(item.text) ? item : undefined;
    default:
      return comparesWork && !shown.hasItem(item) ? item : undefined;
  }
}

function lostRun(run: Run, around: Comparison): Run | undefined {
  if (around.extent === 'said' && run.kind !== 'council') return undefined;
  const comparison = around.progress.kind === 'completed' ? { ...around, progress: run.status } : around;
  const { shown, progress } = comparison;
  const steps = lostSteps(run.steps, comparison);
  const isResultLost =
    (run.answer !== undefined && !shown.hasAnswer(run.answer, progress)) || lacksSources(run, comparison);
  if (isResultLost) return { ...run, steps };
  return steps.length > 0 ? { ...run, steps, answer: undefined, sources: [] } : undefined;
}
