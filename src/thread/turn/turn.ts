import { asArray, asObject, asString, type JsonObject } from '../../base/json.ts';
import { formatInstant } from '../../base/time.ts';
import type { Answer, Image, Question, Reply, Status, Step, ThreadFile, Turn, Variant } from '../model.ts';
import { contentOf, type Entry, hasUnknownKeys } from '../raw/entries.ts';
import { asStrings, fromEpoch, unique, unknownItem } from '../raw/values.ts';
import { isNotice } from '../work/background.ts';
import { newStep } from '../work/plain-steps.ts';
import { allSteps, itemsIn, runsAndReplies } from '../work/walk.ts';
import { isComputerWork } from '../work/work.ts';
import { lastMessage, statedAnswer, takeAnswer } from './answer.ts';
import type { EntryContext } from './entry-context.ts';
import { distinctImages, imagesInBlock, readImages } from './images.ts';
import { readReports } from './reports.ts';
import { turnStatus } from './status.ts';

/** A main entry whose work has been read, and has been joined by its background runs. */
export interface TurnDraft {
  entry: Entry;
  context: EntryContext;
  uploads: ThreadFile[];
  steps: Step[];
}

export function finishTurn(draft: TurnDraft, number: number): Turn {
  const { entry, context } = draft;
  const status = turnStatus(entry, context.lockedReason);
  const stated = statedAnswer(entry, context.registry) ?? lastGoal(entry, status, draft.steps);
  const { answer, steps } = takeAnswer(draft.steps, status, stated);
  const unread = answer ? undefined : entry.finals.find(hasUnknownKeys);
  if (unread) steps.push(newStep('', [unknownItem('step', 'FINAL', unread)]));
  const { council, runs, replies } = runsAndReplies(steps);
  const reports = readReports(entry, context.registry);
  const inline = answer?.images.map(({ image }) => image) ?? [];
  const images = distinctImages(imagesOf(draft), inline);
  const named = itemsIn(allSteps(steps), 'files').flatMap((item) => item.files);
  const files = context.registry.ofEntry(entry).concat(
    named,
    reports.flatMap((report) => report.files),
    inline.concat(images).flatMap((image) => image.file ?? []),
  );
  return {
    number,
    id: entry.id,
    createdAt: entry.createdAt,
    model: entry.text('display_model') || entry.text('user_selected_model') || undefined,
    querySource: entry.text('query_source') || undefined,
    status,
    isNotice: isNotice(entry),
    question: entry.text('query_str') || initialQuery(entry),
    replies,
    uploads: draft.uploads,
    steps: steps.filter((step) => !onlyDeliversFiles(step)),
    council,
    runs,
    answer,
    sources: context.sources,
    reports,
    openQuestions: openQuestions(steps, replies),
    images,
    files: unique(files),
    variant: readVariant(entry),
    relatedQueries: asStrings(entry.field('related_queries')),
  };
}

/** What is left of the answer's step: the files that it names, which the turn lists anyway. */
function onlyDeliversFiles({ id, items }: Step): boolean {
  return id.endsWith(':answer') && items.every(({ kind }) => kind === 'files');
}

function initialQuery(entry: Entry): string {
  const [step] = entry.stepsOfType('INITIAL_QUERY');
  return step && !isNotice(entry) ? asString(contentOf(step).query) : '';
}

/** Without a workflow, the messages of a computer turn survive only as its goals. A search's are mere titles. */
function lastGoal(entry: Entry, status: Status, steps: Step[]): Answer | undefined {
  if (status.kind !== 'completed' || asArray(entry.workflow.steps).length > 0 || !isComputerWork(entry))
    return undefined;
  if (itemsIn(steps, 'text').some(({ role }) => role === 'answer')) return undefined;
  const goal = entry
    .goals()
    .findLast((candidate) => !candidate.parent_goal_id && asString(candidate.description).trim());
  return lastMessage(asString(goal?.description));
}

function imagesOf({ entry, context, steps }: TurnDraft): Image[] {
  let images = readImages(entry.field('media_items'), context.registry);
  for (const block of entry.blocks) images = images.concat(imagesInBlock(block, context.registry) ?? []);
  const inSteps = itemsIn(steps, 'images').flatMap((item) => item.images);
  return images.concat(inSteps.filter(({ file }) => file));
}

/** The plain reply lists a question without its options, so the fuller copy is kept. */
function openQuestions(steps: Step[], replies: Reply[]): Question[] {
  const open = new Map<string, Question>();
  for (const question of itemsIn(steps, 'questions').flatMap((item) => item.questions)) {
    if (!open.get(question.text)?.options.length) open.set(question.text, question);
  }
  for (const reply of replies) open.delete(reply.question);
  return [...open.values()];
}

function readVariant(entry: Entry): Variant | undefined {
  const metadata = asObject(entry.field('side_by_side_metadata'));
  const siblingUuid = asString(metadata.sibling_uuid);
  const selectionStatus = asString(metadata.selection_status);
  const experimentRole = asString(metadata.experiment_role);
  const wasChosen = selectionStatus !== '' && selectionStatus !== 'SELECTION_STATUS_UNSPECIFIED';
  if (!siblingUuid || (!wasChosen && experimentRole.startsWith('[control]'))) return undefined;
  const isDetail = ([key, value]: [string, unknown]) =>
    value && /^experiment_override$|time|_at$|_us$/.test(key);
  const details: JsonObject = Object.fromEntries(Object.entries(metadata).filter(isDetail));
  const updatedAt = fromEpoch(entry.field('updated_us'));
  if (updatedAt !== undefined) details.entry_updated = formatInstant(updatedAt);
  return { siblingUuid, selectionStatus, experimentRole, details };
}
