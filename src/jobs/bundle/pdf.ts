/** The HTML file, printed by the user's browser. It runs unseen, on an empty profile, with no network. */
import type { Page } from 'playwright-core';
import { getDocumentProxy } from 'unpdf';
import { PplxError } from '../../base/errors.ts';
import { browserFlags, findBrowser } from '../../net/browser/installed.ts';
import { browserProblem } from '../../net/browser/problem.ts';
import type { Writer } from './formats.ts';
import { writeWebPage } from './web-page.ts';

const USE_HTML = 'A bundle that ends in .html needs no browser to be made, and any browser can print it.';
/** With a loopback origin, the browser's flags let it look up no host. */
const NOWHERE = 'http://127.0.0.1';
const PAPER = { format: 'A4', printBackground: true };

export function pdfWriter(): Writer {
  const executablePath = findBrowser();
  if (!executablePath) {
    throw new PplxError(
      `A PDF is made by Chrome, Edge, Brave or Chromium, and none was found. Install one, or name its executable in PPLX_EXPORT_BROWSER. ${USE_HTML}`,
    );
  }
  return async (title, pieces, signal) => {
    const html = new TextDecoder().decode(await writeWebPage(title, pieces, signal));
    return withPage(executablePath, signal, (page) => print(page, html)).catch((cause) => {
      signal.throwIfAborted();
      throw new PplxError(`${executablePath} made no PDF: ${browserProblem(cause)}. ${USE_HTML}`, { cause });
    });
  };
}

async function withPage<T>(executablePath: string, signal: AbortSignal, use: (page: Page) => Promise<T>) {
  const { chromium } = await import('playwright-core');
  const browser = await chromium.launch({
    executablePath,
    args: browserFlags(NOWHERE),
    chromiumSandbox: true,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
  const close = () => browser.close().catch(() => {});
  signal.addEventListener('abort', close);
  try {
    signal.throwIfAborted();
    return await use(await browser.newPage({ offline: true }));
  } finally {
    signal.removeEventListener('abort', close);
    await close();
  }
}

async function print(page: Page, html: string): Promise<Uint8Array> {
  await page.setContent(html, { timeout: 0 });
  await page.evaluate('document.fonts.ready.then(() => {})');
  if (html.includes('<nav class="contents">')) await numberContents(page);
  return page.pdf({ ...PAPER, outline: true, tagged: true });
}

/** A browser cannot number a table of contents, so a draft tells on which page each heading is. Tags would slow it. */
async function numberContents(page: Page): Promise<void> {
  const numbers = await pageNumbers(await page.pdf({ ...PAPER, tagged: false }));
  await page.evaluate(`{
    const numbers = new Map(${JSON.stringify(numbers)});
    for (const link of document.querySelectorAll('.contents a'))
      link.dataset.page = numbers.get(link.hash.slice(1)) ?? '';
  }`);
}

/** For each id that a link leads to. */
async function pageNumbers(pdf: Uint8Array): Promise<[string, number][]> {
  const document = await getDocumentProxy(new Uint8Array(pdf), { verbosity: 0 });
  try {
    const numbers: [string, number][] = [];
    for (const [id, [page]] of Object.entries(await document.getDestinations()))
      numbers.push([id, (await document.getPageIndex(page)) + 1]);
    return numbers;
  } finally {
    await document.loadingTask.destroy();
  }
}
