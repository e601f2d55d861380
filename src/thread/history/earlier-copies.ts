/** Joins a thread with its earlier copies, so that whatever was once readable stays so. */
import { isFullyOffered } from '../files/assets.ts';
import type { Superseded, Thread, ThreadFile, Turn } from '../model.ts';
import { allSources, distinctSources } from '../turn/sources.ts';
import { filesIn } from '../work/walk.ts';
import { successorFinder } from './sameness.ts';
import { findLost } from './superseded.ts';

/**
 * The thread with the files and sources of all its copies, and what only the earlier ones show.
 * `earlier` is oldest first. Files of `current` that have lost their content get it back in place.
 */
export function withEarlierCopies(
  current: Thread,
  earlier: Thread[],
): { thread: Thread; superseded: Superseded[] } {
  if (earlier.length === 0) return { thread: current, superseded: [] };
  const offered = lastOffered(earlier);
  for (const file of current.files) {
    const { content, size } = offered.get(file.id) ?? file;
    if (file.content.kind === 'unavailable') Object.assign(file, { content, size });
  }
  const turns = withEarlierSources(current, earlier);
  const superseded = findLost({ ...current, turns }, earlier);
  const lostTurns = superseded.map(({ turn }) => turn);
  const files = new Map(current.files.map((file) => [file.id, file]));
  for (const file of lostTurns.flatMap(filesIn)) {
    if (!files.has(file.id)) files.set(file.id, offered.get(file.id) ?? file);
  }
  const sources = distinctSources([current.sources, allSources([...turns, ...lostTurns], [])]);
  return { thread: { ...current, turns, files: [...files.values()], sources }, superseded };
}

/** By id. The newest link is the likeliest to work still. */
function lastOffered(copies: Thread[]): Map<string, ThreadFile> {
  return new Map(copies.flatMap(({ files }) => files.filter(isFullyOffered)).map((file) => [file.id, file]));
}

/** Where an answer came back unchanged but without its sources, puts an earlier copy's back. */
function withEarlierSources(current: Thread, earlier: Thread[]): Turn[] {
  const restored = new Map<Turn, Turn>();
  // Unlike `comparable`, this keeps the marks: other numbers would mean another list.
  const wording = ({ answer }: Turn) => answer?.text.replace(/\s+/g, '');
  for (const copy of earlier) {
    const findSuccessor = successorFinder(copy, current);
    for (const turn of copy.turns.filter(({ sources }) => sources.length > 0)) {
      const successor = findSuccessor(turn);
      if (successor?.answer && successor.sources.length === 0 && wording(successor) === wording(turn))
        restored.set(successor, { ...successor, sources: turn.sources, hasEarlierSources: true });
    }
  }
  return current.turns.map((turn) => restored.get(turn) ?? turn);
}
