import { expect, test } from 'vitest';
import { archiveOf, saying } from './support.js';

const citing = (title, url, snippet = '') => ({
  title,
  turns: [{ question: 'Well?', answer: 'So.[1]', sources: [{ name: 'A page', url, snippet }] }],
});

test('a thread is found by the sites that it cites, their addresses and their extracts', async () => {
  const { titles, hits } = await archiveOf(
    citing('Cites', 'https://www.nature.com/articles/s41586', 'Of syzygy and the Moon'),
    citing('Below', 'https://blogs.nature.com/x'),
    citing('Other', 'https://human-nature.com/'),
    saying('Read [this](https://arxiv.org/abs/1706.03762), not nature.com', { title: 'Mentions' }),
  );

  expect((await titles('site:nature.com')).sort()).toEqual(['Below', 'Cites']);
  expect(await titles('site:nature.com', '-site:blogs.nature.com')).toEqual(['Cites']);
  expect(await titles('site:nature.com', 'syzygy', 'zebu')).toEqual(['Cites', 'Below']);
  expect(await titles('nature.com')).toHaveLength(4);
  expect(await titles('https://nature.com/articles/s41586')).toEqual(['Cites']);
  expect(await titles('site:arxiv.org')).toEqual(['Mentions']);
  expect(await hits('syzygy')).toMatchObject([{ found_in: 'source', turn: 1, match: 'all' }]);
});

test('a thread is found by its UUID, the start of that, and its address', async () => {
  const { titles, hits, threads } = await archiveOf('One', 'Two');
  const [{ url }] = await hits('two');
  const { uuid } = threads[1];
  for (const query of [uuid, uuid.slice(0, 8).toUpperCase(), url, `${url.replace('https://', '')}?0=d`])
    expect(await titles(query), query).toEqual(['Note 1']);
});

test('near matches say so, and --exact has none', async () => {
  const { succeed } = await archiveOf('Reviving a sourdough starter');

  expect((await succeed('search', 'sourdoguh')).stderr).toContain('No thread has all these words');
  expect((await succeed('search', '--json', 'sourdoguh')).json).toMatchObject({
    match: 'near',
    hits: [{ match: 'near', matches: ['sourdough'] }],
  });
  expect((await succeed('search', '--json', '--exact', 'revive')).json.hits).toEqual([]);
});

test('a cited address is found with another version, encoding or query', async () => {
  const cake = 'https://de.wikipedia.org/wiki/K%C3%A4sekuchen';
  const { hits } = await archiveOf(
    citing('Paper', 'https://arxiv.org/abs/1706.03762v5'),
    citing('Next paper', 'https://arxiv.org/abs/1706.037621'),
    citing('Cake', cake),
    citing('News', 'https://example.org/news/tides?from=feed%E4'),
  );
  for (const [query, expected] of [
    ['https://arxiv.org/abs/1706.03762', 'all Paper'],
    ['1706.03762', 'all Paper'],
    ['arxiv.org/abs/1706.03762v2', 'near Paper'],
    ['Käsekuchen', 'all Cake'],
    [cake, 'all Cake'],
    [decodeURI(cake), 'all Cake'],
    ['https://example.org/news/tides?from=mail#top', 'near News'],
  ])
    expect(
      (await hits(query)).map(({ match, title }) => `${match} ${title}`),
      query,
    ).toEqual([expected]);
});

test('site: with a path keeps to that site', async () => {
  const sources = ['https://blog.example/?u=arxiv.org/abs/1', 'https://arxiv.org/abstracts'];
  const { titles } = await archiveOf(
    citing('Paper', 'https://arxiv.org/abs/1'),
    citing('Below', 'https://export.arxiv.org/abs/2'),
    {
      title: 'Blog',
      turns: [
        { question: 'Well?', answer: 'arxiv.org/abs', sources: sources.map((url) => ({ name: 'A', url })) },
      ],
    },
  );
  expect((await titles('site:arxiv.org/abs')).sort()).toEqual(['Below', 'Paper']);
  expect(await titles('site:arxiv.org/abs*')).toHaveLength(3);
  expect(await titles('site:arxiv.org', '-site:arxiv.org/abs/')).toEqual(['Blog']);
});
