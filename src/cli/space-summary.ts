/** What `sync`, `spaces` and `sync-space` say about spaces. */
import type { FetchedSpaces } from '../jobs/spaces/fetch.ts';
import type { Moves } from '../jobs/spaces/moves.ts';
import type { SpacePages } from '../jobs/spaces/pages.ts';
import type { Line } from './context.ts';
import { figures, keptEditLines } from './summary.ts';

/** The steps that concern spaces; those that did not run are undefined. */
interface SpaceSteps {
  spaces?: FetchedSpaces | undefined;
  moves?: Moves | undefined;
  pages?: SpacePages | undefined;
}

export function spacesJson({ spaces, moves, pages }: SpaceSteps) {
  return {
    saved: [...(spaces?.saved ?? [])],
    refused: spaces?.refused.map(({ slug }) => slug) ?? [],
    moved: moves?.moved ?? [],
    changed: pages?.changed ?? [],
    contents: pages?.contents ?? null,
    kept_edits: [...(moves?.keptEdits ?? []), ...(pages?.keptEdits ?? [])],
  };
}

export function spacesLines(steps: SpaceSteps): Line[] {
  const { saved, refused, moved, contents, kept_edits } = spacesJson(steps);
  return [
    saved.length + refused.length > 0 &&
      `Spaces: ${figures({ saved: saved.length, refused: refused.length })}.`,
    moved.length > 0 && `Threads that changed space: ${moved.length}.`,
    ...keptEditLines(kept_edits),
    contents !== null && `Contents: ${contents}`,
  ];
}
