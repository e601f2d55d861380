/** Whether two copies of a thread say the same thing, although their forms or their progress differ. */
import type { Answer, Report, Status, Thread, Turn } from '../model.ts';
import { allSteps, itemsIn } from '../work/walk.ts';

/** Finds a turn's counterpart in `current`: by its id, else by its question among the turns with new ids. */
export function successorFinder(copy: Thread, current: Thread): (turn: Turn) => Turn | undefined {
  const oldIds = new Set(copy.turns.map(({ id }) => id));
  const byId = new Map(current.turns.map((turn) => [turn.id, turn]));
  const newcomers = current.turns.filter(({ id, question }) => question && !(id && oldIds.has(id)));
  const byQuestion = new Map(newcomers.toReversed().map((turn) => [turn.question, turn]));
  const byPlace = new Map(newcomers.map((turn) => [`${turn.number} ${turn.question}`, turn]));
  return (turn) =>
    (turn.id ? byId.get(turn.id) : undefined) ??
    byPlace.get(`${turn.number} ${turn.question}`) ??
    byQuestion.get(turn.question);
}

/** The text without white space and citation marks, in which the two forms of one answer differ. */
export function comparable(text: string): string {
  return text.replace(/\s+|\[\d*(?:\]|$)/g, '');
}

/** Whether `later` is the same answer, or the rest of one that had not been finished. */
export function isContinuedBy(answer: Answer, status: Status, later: Answer | undefined): boolean {
  if (!later) return false;
  if (later.text === answer.text) return true;
  return status.kind === 'completed'
    ? comparable(later.text) === comparable(answer.text)
    : comparable(later.text).startsWith(comparable(answer.text));
}

/** Whether the turn says `message` anywhere: one form of reply has as a step what the other has last. */
export function mentions(turn: Turn, message: string): boolean {
  const steps = allSteps(turn.steps);
  const texts = [
    turn.answer?.text ?? '',
    ...steps.map(({ title }) => title),
    ...itemsIn(steps, 'text').map(({ text }) => text),
    ...turn.runs.map(({ headline }) => headline),
  ];
  const wanted = comparable(message);
  return texts.some((text) => comparable(text).includes(wanted));
}

export function isSameReport(report: Report, other: Report): boolean {
  const [text, otherText] = [inlineText(report), inlineText(other)];
  if (text && otherText) return comparable(otherText).startsWith(comparable(text));
  if (report.files.length === 0) return report.title === other.title;
  return (
    (report.url !== '' && report.url === other.url) ||
    report.files.some(({ id }) => other.files.some((file) => file.id === id))
  );
}

export function inlineText(report: Report): string | undefined {
  return report.files.map(({ content }) => (content.kind === 'inline' ? content.text : '')).find(Boolean);
}
