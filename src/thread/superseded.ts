/** Finds what earlier copies of a thread said and the current one no longer does. */
import type { Answer, Report, Status, Superseded, Thread, Turn } from './model.ts';
import { allSteps, itemsIn } from './walk.ts';

/** One thing that a turn said, as a test of whether another turn says it too. */
type Statement = (other: Turn) => boolean;

interface Candidate extends Superseded {
  /** What the current thread no longer says. */
  lost: Statement[];
}

/** `earlier` is oldest first, and may hold duplicates and half-written copies. */
export function findSuperseded(current: Thread, earlier: Thread[]): Superseded[] {
  const candidates = earlier.flatMap((copy) => candidatesIn(copy, current));
  // Taking the fullest copies first leaves nothing for partial and repeated ones to add.
  const fullestFirst = candidates.toSorted(
    (left, right) => right.lost.length - left.lost.length || bulk(right.turn) - bulk(left.turn),
  );
  const keptByTurn = new Map<string | number, Candidate[]>();
  for (const candidate of fullestFirst) {
    const key = candidate.replacedBy ?? (candidate.turn.question || candidate.turn.id);
    const rivals = keptByTurn.get(key) ?? [];
    const addsSomething = candidate.lost.some((isSaidBy) => !rivals.some(({ turn }) => isSaidBy(turn)));
    if (addsSomething) keptByTurn.set(key, [...rivals, candidate]);
  }
  const kept = new Set([...keptByTurn.values()].flat());
  return candidates
    .filter((candidate) => kept.has(candidate))
    .map(({ turn, replacedBy }) => ({ turn, replacedBy }))
    .sort((left, right) => (left.replacedBy ?? left.turn.number) - (right.replacedBy ?? right.turn.number));
}

function candidatesIn(copy: Thread, current: Thread): Candidate[] {
  const findSuccessor = successorFinder(copy, current);
  return copy.turns.flatMap((turn) => {
    const successor = findSuccessor(turn);
    const lost = successor
      ? statements(turn).filter((isSaidBy) => !isSaidBy(successor))
      : statements(turn).concat(runResults(turn));
    return lost.length > 0 ? [{ turn, replacedBy: successor?.number, lost }] : [];
  });
}

/** A rewrite keeps the entry's id, or asks the same question under an id that the copy does not know. */
function successorFinder(copy: Thread, current: Thread): (turn: Turn) => Turn | undefined {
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

function statements(turn: Turn): Statement[] {
  const { question, answer, status } = turn;
  const said: Statement[] = turn.reports.map(
    (report) => (other) => other.reports.some((candidate) => isSameReport(report, candidate)),
  );
  if (question) said.push((other) => other.question.trim() === question.trim());
  if (answer?.isLastMessage) said.push((other) => mentions(other, answer.text));
  else if (answer) said.push((other) => continues(answer, status, other.answer));
  for (const member of turn.council) {
    const { answer: opinion } = member;
    const progress = status.kind === 'completed' ? member.status : status;
    if (opinion)
      said.push((other) => other.council.some((candidate) => continues(opinion, progress, candidate.answer)));
  }
  return said;
}

/** Runs and replies come and go with the form of the reply, so they only count once their turn is gone. */
function runResults(turn: Turn): Statement[] {
  return turn.runs.length + turn.replies.length === 0 ? [] : [(other) => other.id === turn.id];
}

/** The forms of one answer differ in white space and in how citations are numbered. */
function gist(text: string): string {
  return text.replace(/\s+|\[\d*(?:\]|$)/g, '');
}

/** Whether `later` is the same answer, or the rest of one that had not been finished. */
function continues(answer: Answer, status: Status, later: Answer | undefined): boolean {
  if (!later) return false;
  if (later.text === answer.text) return true;
  return status.kind === 'completed'
    ? gist(later.text) === gist(answer.text)
    : gist(later.text).startsWith(gist(answer.text));
}

/** What passes for the last message in one form of the reply is a step of the work in another. */
function mentions(turn: Turn, message: string): boolean {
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

function isSameReport(report: Report, other: Report): boolean {
  const [text, otherText] = [inlineText(report), inlineText(other)];
  if (text && otherText) return gist(otherText).startsWith(gist(text));
  if (report.files.length === 0) return report.title === other.title;
  return (
    (report.url !== '' && report.url === other.url) ||
    report.files.some(({ id }) => other.files.some((file) => file.id === id))
  );
}

function inlineText(report: Report): string | undefined {
  return report.files.map(({ content }) => (content.kind === 'inline' ? content.text : '')).find(Boolean);
}

function bulk(turn: Turn): number {
  const texts = [turn, ...turn.council]
    .map(({ answer }) => answer?.text)
    .concat(turn.reports.map(inlineText));
  const parts = [turn.sources, turn.files, turn.runs, turn.council.filter(({ headline }) => headline)];
  return [...texts, ...parts].reduce((sum, part) => sum + (part?.length ?? 0), 0);
}
