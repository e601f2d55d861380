import { once } from 'node:events';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { describeError } from '../../base/errors.ts';
import type { Asker } from '../../mcp/ask-tool.ts';
import { createServer } from '../../mcp/server.ts';
import { SearchIndex } from '../../search/search-index.ts';
import type { Context } from '../context.ts';
import { indexJob } from '../reading.ts';

/** Tells when the client has gone, whichever of the two pipes shows it. */
class WatchedTransport extends StdioServerTransport {
  readonly hangUp = new AbortController();

  override close(): Promise<void> {
    this.hangUp.abort();
    return super.close();
  }
}

export async function run(context: Context, { allowAsk }: { allowAsk?: boolean }): Promise<void> {
  const transport = new WatchedTransport();
  const signal = AbortSignal.any([context.signal, transport.hangUp.signal]);
  const warn = (error: unknown) => signal.aborted || context.progress.say(describeError(error), 'WARNING');

  const index = new SearchIndex({ ...indexJob(context), signal }, context.folders.cache);
  const reading = { root: context.archive.root, index };
  const ask: Asker = async (...call) => (await import('../ask-for-agent.ts')).askerFor(context)(...call);
  const server = serveStdio(() => createServer(reading, allowAsk ? ask : undefined), {
    transport,
    onerror: warn,
  });
  // Not awaited: a client gives up on a server that is slow to greet it.
  const firstRefresh = index.refresh().catch(warn);

  await once(signal, 'abort');
  await Promise.all([server.close(), firstRefresh]);
  index.close();
}
