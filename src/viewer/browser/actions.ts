/** What the buttons do. */
import { all, closestToTarget } from './dom.ts';

const THEME_KEY = 'pplx-export-theme';
const CONFIRMATION_TIME = 1500;
const root = document.documentElement;

export function restoreTheme(): void {
  root.dataset.theme = localStorage.getItem(THEME_KEY) ?? '';
}

export function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const wanted = (root.dataset.theme || system) === 'dark' ? 'light' : 'dark';
  // Back at the system's choice, the reader follows the system again.
  localStorage.setItem(THEME_KEY, wanted === system ? '' : wanted);
  restoreTheme();
}

export function toggleFolds(): void {
  const folds = all<HTMLDetailsElement>('.turn details, .appendix details');
  const open = folds.some((fold) => !fold.open);
  for (const fold of folds) fold.open = open;
  for (const button of all('[data-action=expand]')) button.textContent = open ? 'Collapse all' : 'Expand all';
}

export function toggleHelp(): void {
  document.getElementById('shortcuts')?.togglePopover();
}

async function copyCode(button: HTMLElement): Promise<void> {
  const code = button.closest('.code')?.querySelector('code')?.textContent ?? '';
  button.textContent = await navigator.clipboard.writeText(code).then(
    () => 'Copied',
    () => 'Could not copy',
  );
  setTimeout(() => button.replaceChildren('Copy'), CONFIRMATION_TIME);
}

const ACTIONS: Record<string, (button: HTMLElement) => unknown> = {
  theme: switchTheme,
  expand: toggleFolds,
  copy: copyCode,
  print: () => print(),
};

export function watchActions(): void {
  document.addEventListener('click', (event) => {
    const button = closestToTarget(event, '[data-action]');
    if (button) ACTIONS[button.dataset.action ?? '']?.(button);
  });
}
