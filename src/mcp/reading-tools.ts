/** The tools that read a thread and its files. */
import type { CallToolResult, McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { UsageError } from '../base/errors.ts';
import { count } from '../base/text.ts';
import type { OpenArchive } from '../core/open-archive.ts';
import { savedFileNames, savedFileText } from '../search/read-file.ts';
import { resolveThread } from '../search/read-thread.ts';
import { THREAD_ARGUMENT } from './filters.ts';
import { paginate } from './pages.ts';
import { jsonResult, READ_ONLY } from './results.ts';

const PAGE_ARGUMENT = z.int().min(1).default(1);

export function addReadTool(server: McpServer, archive: OpenArchive): void {
  server.registerTool(
    'read_thread',
    {
      title: 'Read an archived thread',
      description:
        'One thread as Markdown: its questions, answers and sources, then its reports. A long thread comes ' +
        'in pages, and each page ends by saying whether another follows.',
      inputSchema: z.object({ uuid: THREAD_ARGUMENT, page: PAGE_ARGUMENT }),
      annotations: READ_ONLY,
    },
    async ({ uuid, page }) => pageResult('thread', (await archive.thread(uuid)).markdown, page),
  );
}

export function addFileTool(server: McpServer, archive: OpenArchive): void {
  server.registerTool(
    'read_file',
    {
      title: 'Read a saved file',
      description:
        'The text of a file that was uploaded to a thread or made in it: any text file, or a PDF. Without a name, ' +
        "lists the thread's saved files. A long text comes in pages.",
      inputSchema: z.object({
        uuid: THREAD_ARGUMENT,
        name: z.string().optional().describe("As in that list, or in a hit's `file`"),
        page: PAGE_ARGUMENT,
      }),
      annotations: READ_ONLY,
    },
    async ({ uuid, name, page }) => {
      const thread = await archive.query((index) => resolveThread(index, uuid));
      if (!name) return jsonResult({ files: savedFileNames(archive.root, thread) });
      const { text, problem } = await savedFileText(archive.root, thread, name);
      return pageResult('file', text, page, problem && `The file goes on, but ${problem}.`);
    },
  );
}

function pageResult(what: 'thread' | 'file', whole: string, page: number, ending?: string): CallToolResult {
  const pages = paginate(whole);
  const text = pages[page - 1];
  if (text === undefined) throw new UsageError(`The ${what} has only ${count(pages.length, 'page')}.`);
  const next =
    page < pages.length
      ? `For more, call read_${what} with page ${page + 1}.`
      : (ending ?? `The ${what} ends here.`);
  return {
    content: [
      { type: 'text', text },
      { type: 'text', text: `Page ${page} of ${pages.length}. ${next}` },
    ],
  };
}
