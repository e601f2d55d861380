/** Finds what earlier copies of a thread held and the current one no longer does. */
import type { Superseded, Thread, Turn } from '../model.ts';
import { lostParts, lostUnplaced } from './lost-parts.ts';
import { inlineText, isContinuedBy, mentions, successorFinder } from './sameness.ts';
import { ShownContent } from './shown-content.ts';

/** One thing that a turn said, as a test of whether another turn says it too. */
type Statement = (other: Turn) => boolean;

/** A turn of an earlier copy. */
interface Candidate {
  copy: Thread;
  turn: Turn;
  successor: Turn | undefined;
  /** Those of its question and answer that the current thread no longer has. */
  lost: Statement[];
}

/**
 * `earlier` is oldest first, and may hold duplicates and half-written copies. A copy in the other form of
 * reply (plain or blocks) counts only if what it says differs, since its work always differs.
 */
export function findSuperseded(current: Thread, earlier: Thread[]): Superseded[] {
  const isComparable = ({ forms }: Thread) => forms.some((form) => current.forms.includes(form));
  const otherForms = earlier.filter((copy) => !isComparable(copy));
  return findLost(current, earlier, new Set(otherForms));
}

/** All that only the earlier copies hold, each thing once. Of `otherForms`, only what they said counts. */
export function findLost(current: Thread, earlier: Thread[], otherForms = new Set<Thread>()): Superseded[] {
  const candidates = earlier.flatMap((copy) => candidatesIn(copy, current));
  // Taking the fullest copies first leaves nothing for partial and repeated ones to add.
  const fullestFirst = candidates.toSorted(
    (left, right) => right.lost.length - left.lost.length || contentSize(right.turn) - contentSize(left.turn),
  );
  const shown = new ShownContent(current);
  const found = new Map<Candidate, Superseded>();
  const keep = (candidate: Candidate, kind: Superseded['kind'], turn: Turn) => {
    found.set(candidate, { kind, turn, replacedBy: candidate.successor?.number });
    shown.addTurn(turn);
  };
  for (const candidate of distinctVersions(fullestFirst)) keep(candidate, 'turn', candidate.turn);
  for (const candidate of fullestFirst.filter((each) => !found.has(each))) {
    const { copy, turn } = candidate;
    const parts = lostParts(turn, shown, extentFor(copy));
    if (parts) keep(candidate, 'parts', parts);
  }
  const unplaced = earlier.toReversed().flatMap((copy): Superseded[] => {
    const turn = lostUnplaced(copy, shown, extentFor(copy));
    if (turn) shown.addTurn(turn);
    return turn ? [{ kind: 'parts', turn, replacedBy: undefined }] : [];
  });
  return candidates
    .flatMap((candidate) => found.get(candidate) ?? [])
    .sort((left, right) => (left.replacedBy ?? left.turn.number) - (right.replacedBy ?? right.turn.number))
    .concat(unplaced);

  /** Each form words the work in its own way, so steps are compared only within a form. */
  function extentFor(copy: Thread) {
    if (otherForms.has(copy)) return 'said';
    return copy.forms.every((form) => current.forms.includes(form)) ? 'work' : 'results';
  }
}

function candidatesIn(copy: Thread, current: Thread): Candidate[] {
  const findSuccessor = successorFinder(copy, current);
  return copy.turns.map((turn) => {
    const successor = findSuccessor(turn);
    const lost = successor
      ? statements(turn).filter((isSaidBy) => !isSaidBy(successor))
      : statements(turn).concat(statementsWithoutText(turn));
    return { copy, turn, successor, lost };
  });
}

/** The candidates that say something which no candidate before them does. */
function distinctVersions(candidates: Candidate[]): Candidate[] {
  const keptByTurn = new Map<string | number, Candidate[]>();
  for (const candidate of candidates) {
    const key = candidate.successor?.number ?? (candidate.turn.question || candidate.turn.id);
    const rivals = keptByTurn.get(key) ?? [];
    const addsSomething = candidate.lost.some((isSaidBy) => !rivals.some(({ turn }) => isSaidBy(turn)));
    if (addsSomething) keptByTurn.set(key, [...rivals, candidate]);
  }
  return [...keptByTurn.values()].flat();
}

function statements({ question, answer, status }: Turn): Statement[] {
  const said: Statement[] = [];
  if (question) said.push((other) => other.question.trim() === question.trim());
  if (answer?.isLastMessage) said.push((other) => mentions(other, answer.text));
  else if (answer) said.push((other) => isContinuedBy(answer, status, other.answer));
  return said;
}

/** A notice or a filled-in form can be a whole turn, without a question or an answer. */
function statementsWithoutText(turn: Turn): Statement[] {
  return turn.runs.length + turn.replies.length === 0 ? [] : [(other) => other.id === turn.id];
}

function contentSize(turn: Turn): number {
  const texts = [turn, ...turn.council]
    .map(({ answer }) => answer?.text)
    .concat(turn.reports.map(inlineText));
  const parts = [turn.sources, turn.files, turn.runs, turn.council.filter(({ headline }) => headline)];
  return [...texts, ...parts].reduce((sum, part) => sum + (part?.length ?? 0), 0);
}
