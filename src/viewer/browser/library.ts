/** Search as you type, and the line about the archive's health. */
const TYPING_PAUSE = 60;
const UNREACHABLE = `<div class="empty"><h2>The reader has stopped</h2>
  <p>Run <code>pplx-export serve</code> again, and open the address that it prints.</p></div>`;

export function enhanceLibrary(): void {
  const form = document.querySelector<HTMLFormElement>('#selection');
  const results = document.getElementById('results');
  if (!form || !results) return;

  let latest = new AbortController();
  const update = () => {
    latest.abort();
    latest = new AbortController();
    setTimeout(showResults, TYPING_PAUSE, form, results, latest.signal);
  };
  form.addEventListener('input', update);
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    update();
  });
  showHealth();
}

async function showResults(form: HTMLFormElement, results: HTMLElement, signal: AbortSignal): Promise<void> {
  const query = new URLSearchParams();
  for (const [name, value] of new FormData(form)) if (value) query.set(name, String(value));
  const markup = await load(`/results?${query}`, signal);
  if (signal.aborted) return;
  results.innerHTML = markup ?? UNREACHABLE;
  history.replaceState(null, '', `/?${query}`);
  document
    .getElementById('announcer')
    ?.replaceChildren(results.querySelector('.tally, h2')?.textContent ?? '');
}

/** Loaded apart from the page, because it takes far longer than a search. */
async function showHealth(): Promise<void> {
  const link = document.getElementById('health');
  const response = await fetch(link?.dataset.summary ?? '');
  if (link && response.ok) link.innerHTML = await response.text();
}

/** The markup at `url`. Of an error page, only its message; undefined when the reader has stopped. */
async function load(url: string, signal: AbortSignal): Promise<string | undefined> {
  try {
    const response = await fetch(url, { signal });
    const markup = await response.text();
    if (response.ok) return markup;
    return new DOMParser().parseFromString(markup, 'text/html').querySelector('.empty')?.outerHTML;
  } catch {
    return undefined;
  }
}
