/** The keys of thread.json that follow from the thread's content. */
import { asObject, type JsonObject } from '../../base/json.ts';
import type { Run, Status, Thread, Turn } from '../model.ts';
import type { RawThread } from '../raw/replies.ts';
import { allSteps, runsIn } from '../work/walk.ts';

const INTERRUPTION_KINDS: Partial<Record<Status['kind'], string>> = {
  completed: 'completed',
  limit: 'limit_interrupted',
  paused: 'awaiting',
  'awaiting-user': 'awaiting',
  canceled: 'canceled',
};

export function metadataOf(raw: RawThread): JsonObject {
  const plain = asObject(raw.plain?.thread_metadata);
  return Object.keys(plain).length > 0 ? plain : asObject(raw.blocks?.thread_metadata);
}

/** `turn_0001`: a turn's name in thread.json and in the `turns` folder. */
export function turnName(number: number): string {
  return `turn_${String(number).padStart(4, '0')}`;
}

export function summarize(thread: Thread): JsonObject {
  const report = thread.turns.find(({ reports }) => reports.length > 0)?.reports[0];
  const unplaced = thread.unplacedRuns.map((run) => interruption('background_unassigned', run));
  const interruptions = thread.turns.flatMap(interruptionsIn).concat(unplaced);
  const variants = thread.turns.flatMap(variantOf);
  return {
    n_turns: thread.turns.length,
    n_sources: thread.sources.length,
    report_info: report ? { title: report.title, file_name: report.fileName, url: report.url } : null,
    ...(interruptions.length > 0 && { interruptions }),
    ...(variants.length > 0 && { answer_variants: variants }),
  };
}

function interruptionsIn(turn: Turn): JsonObject[] {
  const name = turnName(turn.number);
  const stopped = runsIn(allSteps(turn.steps)).filter(({ status }) => status.kind !== 'completed');
  const inRuns = stopped.map((run) =>
    interruption(`${name}/${run.matchedByTime ? 'subagent_stub' : 'subagent'}`, run),
  );
  return turn.status.kind === 'completed'
    ? inRuns
    : [interruption(name, { headline: '', status: turn.status }), ...inRuns];
}

function interruption(location: string, { headline, status }: Pick<Run, 'headline' | 'status'>): JsonObject {
  return { location, kind: INTERRUPTION_KINDS[status.kind] ?? 'other', headline, status: status.raw };
}

function variantOf({ id, variant }: Turn): JsonObject[] {
  if (!variant) return [];
  return [
    {
      entry_uuid: id,
      sibling_uuid: variant.siblingUuid,
      selection_status: variant.selectionStatus,
      experiment_role: variant.experimentRole,
      ...variant.details,
    },
  ];
}
