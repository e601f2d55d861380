import { FileSaver, type LinkedFile } from '../../archive/files/file-saver.ts';
import type { StoredThread } from '../../archive/folder/stored-thread.ts';
import { hasPythonMarkdown, threadView } from '../../archive/kinds/thread.ts';
import { RAW_FILES } from '../../archive/layout.ts';
import { findDifferences } from '../../archive/store/compare.ts';
import { listNames } from '../../base/files.ts';
import { needsBlocks } from '../../thread/parse.ts';

export interface MissingFiles {
  uuid: string;
  title: string;
  lacksBlocks: boolean;
  links: LinkedFile[];
}

export function missingFilesOf(stored: StoredThread): MissingFiles {
  const { record, title } = stored;
  return { uuid: record.web_uuid, title, lacksBlocks: lacksBlocks(stored), links: missingLinks(stored) };
}

/** Also those that keep failing and are not due yet: the user has asked for them. */
export function missingLinks({ thread, files }: StoredThread): LinkedFile[] {
  return new FileSaver(files).wanted(thread.files, 'failing');
}

/** Inline files to write out, files to list, or links in the Markdown that a killed run did not add. */
export function hasOfflineWork(stored: StoredThread): boolean {
  const { thread, files } = stored;
  if (thread.files.length === 0) return false;
  const isUnsaved = thread.files.some((file) => {
    const entry = files.manifest.find(file);
    return !entry || (file.content.kind === 'inline' && !files.pathOf(entry));
  });
  return (
    isUnsaved ||
    (!hasPythonMarkdown(stored) &&
      findDifferences(stored.folder, threadView(stored)).some(({ found }) => found === 'ours'))
  );
}

function lacksBlocks({ folder, record, thread }: StoredThread): boolean {
  if (thread.importedFrom) return false;
  return (
    record.pending === 'blocks' || (needsBlocks(thread) && !listNames(folder).includes(RAW_FILES.blocks))
  );
}
