// The account behind test/fixtures/format-1. Ids and times are fixed, so any simulator can hold it again.
const AT = Date.UTC(2026, 5, 1);

/** Builds the account, and awaits `sync` wherever the fixture's owner synced. */
export async function liveThrough({ library, faults }, sync = () => {}) {
  const space = library.addSpace({ title: 'Tea', instructions: 'Answer like a pangolin.' });
  const add = (title, turn, spec) => library.add({ title, turns: [turn], ...spec });
  const sources = [{ name: 'Zebrafish atlas', url: 'https://example.org/zebrafish' }];
  const threads = {
    plain: add('Tides', { answer: 'The walrus pulls.[1]', sources }, { space }),
    rewritten: add('Oolong', { answer: 'Steep it like an aardvark.' }, { space }),
    research: add(
      'Kelp',
      { answer: 'See the report.', report: { title: 'Kelp', body: 'Otters and the narwhal.', inline: true } },
      { mode: 'deep-research' },
    ),
    council: add('Salt', { answer: 'The ibex agrees.' }, { mode: 'council' }),
    withFile: add(
      'Plan',
      { files: [{ name: 'plan.txt', content: 'A quokka plan.\n' }] },
      { mode: 'computer' },
    ),
    failedFile: add(
      'Budget',
      { files: [{ name: 'budget.txt', content: 'A marmot budget.\n' }] },
      { mode: 'computer' },
    ),
    deleted: add('Regret', { answer: 'The dodo is gone.' }, { space }),
    edited: add('Notes', { answer: 'The lemur says so.' }),
  };
  faults.add({ kind: 'download', thread: threads.failedFile, times: Number.POSITIVE_INFINITY, status: 500 });
  await sync();
  library.nextEditTime = () => AT;
  threads.rewritten.rewriteAnswer(0, 'Steep it like a capybara.');
  delete library.nextEditTime;
  threads.deleted.delete();
  space.instructions = 'Answer like a heron.';
  await sync();
  faults.clear();
  return threads;
}
