/** What `sync`, `spaces` and `sync-space` say about spaces. */
import { type SpaceSteps, spacesJson } from '../core/json.ts';
import type { Line } from './context.ts';
import { figures, keptEditLines } from './summary.ts';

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
