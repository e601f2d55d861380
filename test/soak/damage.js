// What a synced drive, a full disk or a slip of the hand does to one file.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A group is drawn first, so that rare files are hit as often as common ones. */
const GROUPS = [
  /^(?!.*\.versions).*\/raw_\w+\.json$/,
  /\/\.versions\//,
  /\/thread\.json$/,
  /\/conversation\.md$/,
  /\.md$/,
  /\/assets\//,
  /^index\//,
  /^spaces\/|^index\/space_/,
  /./,
];

/** Says what it did to which path, unless the group that it drew is empty. */
export function damageOneFile(view, random) {
  const group = random.pick(GROUPS);
  const path = random.pick([...view.files.keys()].filter((other) => group.test(other)));
  if (!path) return undefined;
  const { bytes, earlier } = view.files.get(path);
  const file = join(view.root, path);
  const ways = {
    deleted: () => rmSync(file),
    emptied: () => writeFileSync(file, ''),
    cut: () => writeFileSync(file, bytes.subarray(0, random.below(bytes.length))),
    'rolled back': () => writeFileSync(file, random.pick(earlier)),
  };
  const canRollBack = earlier.length > 0 && random.chance(0.5);
  const way = canRollBack ? 'rolled back' : random.pick(['deleted', 'deleted', 'cut', 'cut', 'emptied']);
  ways[way]();
  view.refresh();
  return { path, way };
}
