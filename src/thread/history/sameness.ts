/** Whether two copies of a thread say the same thing, although their forms or their progress differ. */
import type { Answer, Report, Status, Thread, Turn } from '../model.ts';
import { allSteps, itemsIn } from '../work/walk.ts';

/** A rewrite keeps the entry's id, or asks the same question under an id that the copy does not know. */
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

/** The forms of one answer differ in white space and in how citations are numbered. */
export function gist(text: string): string {
  return text.replace(/\s+|\[\d*(?:\]|$)/g, '');
}

/** Whether `later` is the same answer, or the rest of one that had not been finished. */
export function continues(answer: Answer, status: Status, later: Answer | undefined): boolean {
  if (!later) return false;
  if (later.text === answer.text) return true;
  return status.kind === 'completed'
    ? gist(later.text) === gist(answer.text)
    : gist(later.text).startsWith(gist(answer.text));
}

/** What passes for the last message in one form of the reply is a step of the work in another. */
export function mentions(turn: Turn, message: string): boolean {
  const steps = allSteps(turn.steps);
  const texts = [
    turn.answer?.text ?? '',
    ...steps.map(({ title }) => title),
    ...itemsIn(steps, 'text').map(({ text }) => text),
    ...turn.runs.map(({ headline }) => headline),
  ];
  const wanted = gist(message);
  return texts.some((text) => gist(text).includes(wanted));
}

export function isSameReport(report: Report, other: Report): boolean {
  const [text, otherText] = [inlineText(report), inlineText(other)];
  if (text && otherText) return gist(otherText).startsWith(gist(text));
  if (report.files.length === 0) return report.title === other.title;
  return (
    (report.url !== '' && report.url === other.url) ||
    report.files.some(({ id }) => other.files.some((file) => file.id === id))
  );
}

export function inlineText(report: Report): string | undefined {
  return report.files.map(({ content }) => (content.kind === 'inline' ? content.text : '')).find(Boolean);
}
