import { describe, expect, test } from 'vitest';
import { summarize } from '../../src/thread/facts/summary.ts';
import { needsBlocks, parseThread } from '../../src/thread/parse.ts';
import { entry, madeRaw, madeThread, reply, textItem, threadOf, workflowEntry } from './samples.js';

const headlines = (runs) => runs.map(({ headline }) => headline);

describe('turns', () => {
  test('are ordered by creation, and keep the order served when they have no time', () => {
    expect(madeThread('search').turns[0].question).toBe('How much water does a round pond hold?');
    expect(threadOf(entry({ id: 'z' }), entry({ id: 'a' })).turns.map(({ id }) => id)).toEqual(['z', 'a']);
  });

  test('that only one reply has are kept', () => {
    const thread = parseThread({
      plain: reply(entry()),
      blocks: reply(workflowEntry([textItem('Done.', 'answer')])),
    });
    expect(thread.turns.map(({ answer }) => answer.text)).toEqual(['Because.', 'Done.']);
  });

  test('are topped up with the steps that only the other reply has, even bare titles', () => {
    const search = (...queries) => ({
      step_type: 'SEARCH_WEB',
      content: { queries: queries.map((query) => ({ query })) },
    });
    const schematized = workflowEntry(
      [{ type: 'WORKFLOW_ITEM_QUERIES', payload: { queries_payload: { queries: ['a', 'b'] } } }],
      { backend_uuid: 'a' },
    );
    schematized.blocks[0].workflow_block.steps.push({ title: 'Checking' });
    const [{ steps }] = parseThread({
      plain: reply(entry({ steps: [search('a')] })),
      blocks: reply(schematized),
    }).turns;
    expect(steps).toMatchObject([
      { items: [{ queries: ['a'] }] },
      { items: [{ queries: ['b'] }] },
      { title: 'Checking' },
    ]);
  });

  test('the slug names the thread even when its first turn is missing', () => {
    const thread = threadOf(entry({ thread_url_slug: 'tides-ERERESIiQzOERFVVVVVVVQ' }));
    expect(thread.uuid).toBe('11111111-2222-4333-8444-555555555555');
  });

  test('a form reply is the input of its turn, and its questions stay open in the turn before', () => {
    const [asked, answered] = madeThread('computer').turns;
    expect(asked.openQuestions).toHaveLength(2);
    expect(answered.openQuestions).toEqual([]);
    expect(answered.replies.map(({ answer }) => answer)).toEqual(['A4', 'No fennel, nobody eats it']);
  });
});

describe('the answer', () => {
  test('is the marked text, however long the narration, and every part of it', () => {
    const items = [
      textItem('Thinking. '.repeat(30), 'thought'),
      textItem('One.', 'answer'),
      textItem('Two.', 'answer'),
    ];
    expect(threadOf(workflowEntry(items)).turns[0].answer).toMatchObject({
      text: 'One.\n\nTwo.',
      isLastMessage: false,
    });
  });

  test('is the last narration of a finished turn, and never of an interrupted one', () => {
    const items = [textItem('First.', 'thought'), textItem('Last.', 'thought')];
    expect(threadOf(workflowEntry(items)).turns[0].answer).toMatchObject({
      text: 'Last.',
      isLastMessage: true,
    });
    expect(threadOf(workflowEntry(items, { status: 'WORKFLOW_CANCELED' })).turns[0].answer).toBeUndefined();
  });

  test('of a computer turn without blocks is its last goal', () => {
    expect(parseThread({ plain: madeRaw('computer').plain }).turns[1].answer.text).toBe(
      'The first draft is ready.',
    );
  });

  test.each([
    ['an answer object', JSON.stringify({ answer: 'Yes.' })],
    [
      'a parsed answer object',
      JSON.stringify([{ step_type: 'FINAL', content: { answer: { answer: 'Yes.' } } }]),
    ],
    ['bare Markdown in FINAL', JSON.stringify([{ step_type: 'FINAL', content: { answer: 'Yes.' } }])],
    ['bare Markdown', 'Yes.'],
  ])('is found in %s', (_, text) => {
    expect(threadOf(entry({ text })).turns[0].answer.text).toBe('Yes.');
  });

  test.each(['council', 'deep-research', 'study', 'computer'])(
    'of %s is the same from the blocks alone',
    (name) => {
      const answers = (thread) => thread.turns.map(({ answer }) => answer?.text);
      expect(answers(parseThread({ blocks: madeRaw(name).blocks }))).toEqual(answers(madeThread(name)));
    },
  );

  test('of each council member belongs to its own turn', () => {
    const [first, second] = madeThread('council').turns;
    expect(headlines(first.council)).toEqual(['Alder Thinking', 'Birch Pro', 'Cedar High']);
    expect(first.council[1].answer.text).toContain('A keyboard lays');
    expect(second.council[1].answer.text).toBe('Twenty minutes with a timer.');
  });
});

describe('a background run', () => {
  test('goes to its anchor, else to a notice within 10 s, else to the end', () => {
    const { turns, unplacedRuns } = madeThread('computer');
    expect(turns.map(({ runs }) => headlines(runs))).toEqual([
      ['Frost dates'],
      [],
      ['Companion plants'],
      ['Proofreader'],
    ]);
    expect(turns[2].runs[0].matchedByTime).toBe(true);
    expect(turns[2].answer).toBeUndefined();
    expect(headlines(unplacedRuns)).toEqual(['Seed stock check']);
  });

  test('without a payload is kept, unplaced', () => {
    const { unplacedRuns } = parseThread({ plain: madeRaw('computer').plain });
    expect(unplacedRuns.map(({ answer }) => answer.text)).toEqual([
      'Wait until mid May for tender plants.[1]',
      'Sow carrots between the onion rows.',
      'Seven seed packets are out of date.',
    ]);
  });

  test('keeps a report that only its plain entry links', () => {
    const raw = madeRaw('canceled');
    const content = { file_name: 'cards.md', url: 'https://example.com/cards.md' };
    raw.plain.background_entries[0].text = JSON.stringify([{ step_type: 'RESEARCH_ANSWER', content }]);
    expect(parseThread(raw).turns[0].files).toMatchObject([{ name: 'cards.md' }]);
  });

  test('overrules the status of its anchor', () => {
    expect(madeThread('canceled').turns[0].runs[0].status.kind).toBe('canceled');
  });
});

describe('statuses', () => {
  test('a lock marks only the turns that it stopped, and the thread is finished', () => {
    const thread = madeThread('limit-interrupted');
    expect(thread.turns.map(({ status }) => status.kind)).toEqual(['completed', 'limit', 'limit']);
    expect(thread.finished).toBe(true);
    expect(summarize(thread).interruptions.map(({ location, kind }) => `${location} ${kind}`)).toEqual([
      'turn_0002 limit_interrupted',
      'turn_0002/subagent limit_interrupted',
      'turn_0003 limit_interrupted',
      'background_unassigned limit_interrupted',
    ]);
  });

  test('a pending turn is unfinished even while its workflow waits', () => {
    const waiting = { ...workflowEntry([], { status: 'WORKFLOW_AWAITING_NEXT_STEPS' }), status: 'PENDING' };
    expect(threadOf(waiting)).toMatchObject({ finished: false, surprises: [] });
  });

  test('a variant is listed, and a control is not', () => {
    expect(summarize(madeThread('answer-variant')).answer_variants).toMatchObject([
      { sibling_uuid: '59a1a9bd-f4ac-4b0b-8935-618987de402e', selection_status: 'SELECTED' },
    ]);
  });
});

describe('surprises', () => {
  test('name each unknown step, block, item and status', () => {
    const schematized = workflowEntry([{ type: 'WORKFLOW_ITEM_MAP' }], {
      backend_uuid: 'a',
      status: 'WORKFLOW_ODD',
    });
    schematized.blocks.push({ intended_usage: 'weather', weather_block: {} });
    const thread = parseThread({
      plain: reply(entry({ steps: [{ step_type: 'TELEPORT' }] })),
      blocks: reply(schematized),
    });
    expect(thread.surprises.map(({ kind, name }) => `${kind} ${name}`).sort()).toEqual([
      'block weather',
      'item WORKFLOW_ITEM_MAP',
      'status WORKFLOW_ODD',
      'step TELEPORT',
    ]);
  });

  test('include the block of a tab only if it holds something', () => {
    const tab = (intended_usage, content) => ({
      intended_usage,
      mode_block: { progress: 'DONE', ...content },
    });
    const blocks = [
      tab('image_answer_mode', { media_items: [] }),
      tab('jobs_answer_mode', { jobs: [{ title: 'Cook' }] }),
    ];
    expect(threadOf(entry({ blocks })).surprises).toEqual([
      { kind: 'block', name: 'jobs_answer_mode', turn: 1 },
    ]);
  });

  test('a finished search without an answer is one, and its goal is not taken for the answer (P8)', () => {
    const thread = threadOf(entry({ answer: '', plan: { goals: [{ id: '0', description: 'Searching' }] } }));
    expect(thread.surprises).toEqual([{ kind: 'no-answer', name: '', turn: 1 }]);
    expect(needsBlocks(thread)).toBe(true);
  });
});

test('only an answered search does without the second request (P8)', () => {
  const needs = (name) => needsBlocks(parseThread({ plain: madeRaw(name).plain }));
  expect(['search', 'study', 'council', 'deep-research', 'computer'].map(needs)).toEqual([
    false,
    true,
    true,
    true,
    true,
  ]);
});

test.each([
  [{ search_mode: 'studio', display_model: 'pplx_asi' }, {}, 'search'],
  [{ display_model: 'pplx_asi_opus' }, {}, 'computer'],
  [{}, { listedMode: 'COMPUTER' }, 'computer'],
  [{}, { url: 'https://www.perplexity.ai/computer/tasks/a' }, 'computer'],
  [{ steps: [{ step_type: 'RESEARCH_ANSWER' }] }, {}, 'deep-research'],
])('the mode of %j with hints %j is %s', (fields, hints, mode) => {
  expect(parseThread({ plain: reply(entry(fields)) }, hints).mode).toBe(mode);
});

describe('files', () => {
  const described = ({ files }) =>
    files.map(({ name, version, content }) => `${name} v${version} ${content.kind}`);
  const withAssets = (...assets) =>
    threadOf(entry({ steps: [{ step_type: 'CREATE_CHART', content: {}, assets }] }));

  test('are listed once, with their versions and the way to get them', () => {
    expect(described(madeThread('computer'))).toEqual([
      'bed-notes.md v1 unavailable',
      'planting-guide.pdf v1 link',
      'crops.txt v1 inline',
      'row_spacing.py v1 inline',
      'planting-guide.pdf v2 link',
    ]);
    expect(described(madeThread('deep-research'))).toEqual([
      'bread-storage.md v1 inline',
      'plot_softness.py v1 inline',
      'softness.png v1 link',
      'bread-storage.md v2 link',
    ]);
  });

  test('a report known only by its link is a file', () => {
    expect(described(parseThread({ plain: madeRaw('deep-research').plain }))).toContain(
      'bread-storage.md v1 link',
    );
  });

  test('a rendition is a file of its own, and a preview is none', () => {
    const { files } = withAssets({
      uuid: 'u',
      asset_type: 'SLIDES',
      slide_file: { name: 'Talk', url: 'https://example.com/t', pdf_url: 'https://example.com/p' },
      preview_info: [{ s3_url: 'https://example.com/preview.png', media_type: 'image/png' }],
    });
    expect(files).toMatchObject([
      { id: 'u', assetUuid: 'u', name: 'Talk', extensionHint: 'pptx' },
      { id: 'u:pdf', assetUuid: undefined, name: 'Talk.pdf' },
    ]);
  });

  test('one name under two roots is two files, and a loop of parents ends', () => {
    const asset = (uuid, lineage) => ({
      uuid,
      asset_type: 'PDF_FILE',
      pdf_file: { filename: 'a.pdf' },
      ...lineage,
    });
    const { files } = withAssets(
      asset('a', { root_asset_id: 'a' }),
      asset('b', { parent_asset_id: 'c' }),
      asset('c', { parent_asset_id: 'b' }),
    );
    expect(files.map(({ version }) => version)).toEqual([1, 1, 2]);
  });

  test.each(['https://example.com/paper.pdf', 'www.example.com/paper.pdf', 'example.com'])(
    'an attachment that a question names as %s is not to be downloaded',
    (mention) => {
      const url = 'https://example.com/paper.pdf';
      const steps = [{ step_type: 'ATTACHMENT', content: { attachments: [{ name: 'Paper', url }] } }];
      const sources = [{ url, is_attachment: true }];
      const thread = threadOf(
        entry({ question: `Read ${mention}.`, steps, sources }),
        entry({ id: 'b', sources }),
      );
      expect(thread.files).toEqual([]);
    },
  );

  test('an upload keeps its signed link for the download only', () => {
    const url = 'https://example.com/my%20notes.txt';
    const signed = `${url}?AWSAccessKeyId=K&Signature=S`;
    const thread = threadOf(entry({ attachments: [url], sources: [{ url: signed, is_attachment: true }] }));
    expect(thread.files).toMatchObject([{ name: 'my notes.txt', type: 'UPLOAD', content: { url: signed } }]);
    expect(thread.sources[0].url).toBe(url);
  });
});
