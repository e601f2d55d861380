/** Writes one space's note, with copies of the space's own files. */
import { posix } from 'node:path';
import { spaceFolder } from '../../archive/account/part-places.ts';
import type { Archive } from '../../archive/archive.ts';
import { ThreadFolder } from '../../archive/folder/confined-folder.ts';
import { copyInto, planCopies } from '../../archive/vault/copied-files.ts';
import { writeNote } from '../../archive/vault/note.ts';
import type { SpaceContents } from '../../render/account/space-sections.ts';
import type { ThreadLink } from '../../render/vault/links.ts';
import { renderSpaceNote } from '../../render/vault/space-note.ts';
import type { Folders } from './note-task.ts';
import type { PlannedSpace } from './plan.ts';

export async function writeSpaceNote(
  archive: Archive,
  folders: Folders,
  { space, contents, threads }: { space: PlannedSpace; contents: SpaceContents; threads: ThreadLink[] },
) {
  const folder = spaceFolder(archive, space);
  const copies = contents.files.some(({ path }) => path)
    ? await planCopies(new ThreadFolder(archive.root, archive.path(folder)), folders.files)
    : undefined;
  const copyOf = (path: string | undefined) =>
    path ? copies?.get(posix.relative(folder, path).normalize()) : undefined;
  const copied = copyInto(
    folders.vault,
    contents.files.flatMap(({ path }) => copyOf(path) ?? []),
  );
  const files = contents.files.map((file) => ({ ...file, path: copyOf(file.path)?.path }));
  const text = renderSpaceNote(space, { ...contents, files }, threads);
  return { ...writeNote(folders.vault, space, text), files: copied };
}
