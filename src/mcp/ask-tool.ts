import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';

import type { UpdateListener } from '../jobs/asking/inquiry.ts';
import type { Question } from '../jobs/asking/query.ts';
import { type AskResult, resultJson } from '../jobs/asking/result.ts';
import type { OfflineJob } from '../jobs/job.ts';
import { ASK_MODES } from '../perplexity/ask-modes.ts';
import { parseThreadReference } from '../perplexity/urls.ts';
import { CallProgress } from './call-progress.ts';
import { jsonResult } from './results.ts';

/** Signs in, asks and archives, for one call. */
export type Asker = (
  question: Question,
  call: Pick<OfflineJob, 'report' | 'signal'>,
  onUpdate: UpdateListener,
) => Promise<AskResult>;

export function addAskTool(server: McpServer, ask: Asker): void {
  // Agents call tools in parallel, and one person asks one question at a time.
  let earlierCalls: Promise<unknown> = Promise.resolve();

  server.registerTool(
    'ask',
    {
      title: 'Ask Perplexity',
      description:
        "Asks Perplexity on the user's account and archives the thread. It can spend the user's credits and " +
        'take minutes, so try search_archive first. Never repeat a question after a time-out: it has ' +
        'probably arrived, and the next sync archives its answer.',
      inputSchema: z.object({
        question: z.string().trim().min(1),
        mode: z.enum(ASK_MODES).default('search'),
        space: z.string().optional().describe('The slug or URL of the space in which to start the thread'),
        continue: z.string().optional().describe('The UUID or URL of a thread to follow up'),
      }),
      annotations: {
        readOnlyHint: false,
        destructiveHint: false,
        idempotentHint: false,
        openWorldHint: true,
      },
    },
    async ({ continue: thread, ...question }, { mcpReq: request }) => {
      const { signal } = request;
      const continues = thread === undefined ? undefined : parseThreadReference(thread);
      const progress = new CallProgress(request);
      const asked = earlierCalls.then(() => {
        signal.throwIfAborted();
        return ask({ ...question, continues }, { report: progress.report, signal }, progress.update);
      });
      earlierCalls = Promise.allSettled([asked]);
      const result = await asked.finally(() => progress.end());
      // An error beside an answer would invite the agent to ask again.
      return { ...jsonResult(resultJson(result)), isError: result.status !== 'answered' };
    },
  );
}
