import { spawn } from 'node:child_process';

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** Shows the address in the user's browser, and calls `onFailure` if that cannot be done. */
export function openBrowser(url: string, onFailure: () => void): void {
  const chosen = process.env.PPLX_EXPORT_BROWSER;
  if (chosen === 'none') return;
  const [program = 'xdg-open', ...words] = chosen ? [chosen] : (OPENERS[process.platform] ?? []);
  spawn(program, [...words, url], { stdio: 'ignore', detached: true })
    .on('error', onFailure)
    .on('exit', (code) => code && onFailure())
    .unref();
}
