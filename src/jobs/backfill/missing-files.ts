/** What each archived thread lacks of its files. It runs on every core. */
import { join } from 'node:path';
import { FileSaver, type LinkedFile } from '../../archive/files/file-saver.ts';
import { readStoredThread, type StoredThread } from '../../archive/folder/stored-thread.ts';
import { RAW_FILES } from '../../archive/layout.ts';
import { hasPythonMarkdown, markdownDifferences } from '../../archive/markdown/thread-markdown.ts';
import { DamagedThreadError } from '../../archive/raw/thread-replies.ts';
import { listNames } from '../../base/files.ts';
import type { Task } from '../../base/worker-pool.ts';
import { needsBlocks } from '../../thread/parse.ts';

export interface MissingFiles {
  folder: string;
  uuid: string;
  title: string;
  /** Inline files to write out, files to list, or links in the Markdown that a killed run did not add. */
  offlineWork: boolean;
  lacksBlocks: boolean;
  links: LinkedFile[];
  /** How often the downloads of those links have failed. */
  failures: number;
}

export const missingFilesTask: Task<{ root: string }, MissingFiles | { folder: string; damage: string }> = {
  name: 'missing-files',
  run(folder, { root }) {
    try {
      const stored = readStoredThread(join(root, folder));
      const links = missingLinks(stored);
      return {
        ...{ folder, uuid: stored.record.web_uuid, title: stored.title, links },
        offlineWork: hasOfflineWork(stored),
        lacksBlocks: lacksBlocks(stored),
        failures: links.reduce((sum, file) => sum + (stored.files.manifest.find(file)?.failures ?? 0), 0),
      };
    } catch (error) {
      if (error instanceof DamagedThreadError) return { folder, damage: error.message };
      throw error;
    }
  },
};

/** Also those that keep failing and are not due yet: the user has asked for them. */
export function missingLinks({ thread, files }: StoredThread): LinkedFile[] {
  return new FileSaver(files).wanted(thread.files, 'failing');
}

function hasOfflineWork(stored: StoredThread): boolean {
  const { thread, files } = stored;
  if (thread.files.length === 0) return false;
  const isUnsaved = thread.files.some((file) => {
    const entry = files.manifest.find(file);
    return !entry || (file.content.kind === 'inline' && !files.pathOf(entry));
  });
  return (
    isUnsaved ||
    (!hasPythonMarkdown(stored) && markdownDifferences(stored).some(({ found }) => found === 'ours'))
  );
}

function lacksBlocks({ folder, record, thread }: StoredThread): boolean {
  return (
    record.pending === 'blocks' || (needsBlocks(thread) && !listNames(folder).includes(RAW_FILES.blocks))
  );
}
