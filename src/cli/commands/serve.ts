import { once } from 'node:events';
import { SearchIndex } from '../../search/search-index.ts';
import { openBrowser } from '../../viewer/open-browser.ts';
import { startReader } from '../../viewer/server.ts';
import type { Context } from '../context.ts';
import { indexJob } from '../reading.ts';

interface Flags {
  port?: number;
  open: boolean;
}

export async function run(context: Context, { port = 0, open }: Flags): Promise<void> {
  const { offlineJob, progress, signal } = context;
  const index = await SearchIndex.open(indexJob(context), context.folders.cache);
  try {
    const { url, launchUrl, close } = await startReader(offlineJob, index, port);
    context.print({ url }, () => [url]);
    progress.say(`Serving ${offlineJob.archive.root} to this machine only. Ctrl-C stops it.`);
    if (open)
      openBrowser(launchUrl, () => progress.say('No browser could be opened. Open the address above.'));
    if (!signal.aborted) await once(signal, 'abort');
    await close();
  } finally {
    index.close();
  }
}
