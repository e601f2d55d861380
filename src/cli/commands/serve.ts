import { once } from 'node:events';
import { openBrowser } from '../../viewer/open-browser.ts';
import { startReader } from '../../viewer/server.ts';
import type { Context } from '../context.ts';

interface Flags {
  port?: number;
  open: boolean;
}

export async function run(context: Context, { port = 0, open }: Flags): Promise<void> {
  const { archive, progress, signal } = context;
  // Builds the index, so that the first page need not wait for that.
  await archive.query(() => {});
  const { url, launchUrl, close } = await startReader(archive, port, (text) => progress.say(text, 'WARNING'));
  context.print({ url }, () => [url]);
  progress.say(`Serving ${archive.root} to this machine only. Ctrl-C stops it.`);
  if (open) openBrowser(launchUrl, () => progress.say('No browser could be opened. Open the address above.'));
  if (!signal.aborted) await once(signal, 'abort');
  await close();
}
