import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { UsageError } from '../base/errors.ts';
import { count } from '../base/text.ts';
import type { OpenArchive } from '../core/open-archive.ts';
import { listJson, searchJson } from '../search/json.ts';
import { filterArguments } from './filters.ts';
import { paginate } from './pages.ts';
import { jsonResult } from './results.ts';

const READ_ONLY = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
const DEFAULT_HITS = 10;
const DEFAULT_THREADS = 25;

export function addSearchTool(server: McpServer, archive: OpenArchive): void {
  server.registerTool(
    'search_archive',
    {
      title: 'Search the Perplexity archive',
      description:
        "Full-text search of the user's past Perplexity threads: titles, questions, answers, reports and " +
        'source titles. Gives one hit a thread, best first, with a snippet. Free and instant. It matches ' +
        'words, not meaning, so use a few distinctive ones. Of a hit with fetched: false, only the preview is known.',
      inputSchema: z.object({
        query: z.string().describe('All words must match. Also: "a phrase", prefix*, -excluded'),
        ...filterArguments(DEFAULT_HITS),
      }),
      annotations: READ_ONLY,
    },
    async ({ query, ...filters }) => {
      const { hits, more } = searchJson(await archive.search(query, filters));
      return jsonResult({ hits, next_offset: more ? filters.offset + filters.limit : null });
    },
  );
}

export function addListTool(server: McpServer, archive: OpenArchive): void {
  server.registerTool(
    'list_threads',
    {
      title: 'List archived threads',
      description: "The user's past Perplexity threads, newest first, each with the start of its answer.",
      inputSchema: z.object(filterArguments(DEFAULT_THREADS)),
      annotations: READ_ONLY,
    },
    async (filters) => {
      const listed = listJson(await archive.list(filters));
      const end = filters.offset + filters.limit;
      return jsonResult({ ...listed, next_offset: end < listed.total ? end : null });
    },
  );
}

export function addReadTool(server: McpServer, archive: OpenArchive): void {
  server.registerTool(
    'read_thread',
    {
      title: 'Read an archived thread',
      description:
        'One thread as Markdown: its questions, answers and sources, then its reports. A long thread comes ' +
        'in pages, and each page ends by saying whether another follows.',
      inputSchema: z.object({
        uuid: z.string().describe("The thread's UUID, the start of its UUID, or its URL"),
        page: z.int().min(1).default(1),
      }),
      annotations: READ_ONLY,
    },
    async ({ uuid, page }) => {
      const pages = paginate((await archive.thread(uuid)).markdown);
      const text = pages[page - 1];
      if (text === undefined) throw new UsageError(`The thread has only ${count(pages.length, 'page')}.`);
      const next =
        page < pages.length ? `For more, call read_thread with page ${page + 1}.` : 'The thread ends here.';
      return {
        content: [
          { type: 'text', text },
          { type: 'text', text: `Page ${page} of ${pages.length}. ${next}` },
        ],
      };
    },
  );
}
