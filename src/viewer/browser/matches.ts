/** Marks the words that a search found in this thread, and brings the first of them into view. */
import { all } from './dom.ts';

/** Text that a reader does not see, or that the index does not hold. */
const UNSEARCHED = '.katex-mathml, .work, .outline, .facts';

export function markMatches(): void {
  const words = new URLSearchParams(location.search).get('mark')?.split('\n').filter(Boolean);
  if (!words) return;

  // A removed turn is not where its number points.
  const scopes = all(location.hash ? `#${CSS.escape(location.hash.slice(1))}, .appendix` : '.thread');
  const ranges = scopes.flatMap(textsIn).flatMap((text) => words.flatMap((word) => rangesOf(word, text)));
  CSS.highlights.set('found', new Highlight(...ranges));
  const places = ranges.flatMap(({ startContainer }) => startContainer.parentElement ?? []);
  const first = places.find((place) => !closedFoldAround(place)) ?? places[0];
  if (!first) return;
  for (let fold = closedFoldAround(first); fold; fold = closedFoldAround(fold)) fold.open = true;
  // The browser goes to the turn's anchor first.
  addEventListener('load', () => requestAnimationFrame(() => reveal(first)));
}

function reveal(place: Element): void {
  if (place.getBoundingClientRect().bottom > innerHeight) place.scrollIntoView({ block: 'center' });
}

function closedFoldAround(element: Element): HTMLDetailsElement | null {
  return element.closest<HTMLDetailsElement>('details:not([open])');
}

function textsIn(scope: Element): Node[] {
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
  const texts: Node[] = [];
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement?.closest(UNSEARCHED)) texts.push(walker.currentNode);
  }
  return texts;
}

function rangesOf(word: string, node: Node): Range[] {
  const text = node.textContent ?? '';
  const ranges: Range[] = [];
  for (let start = text.indexOf(word); start >= 0; start = text.indexOf(word, start + word.length)) {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, start + word.length);
    ranges.push(range);
  }
  return ranges;
}
