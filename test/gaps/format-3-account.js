// The account behind test/fixtures/format-3. Ids are fixed, so any simulator can hold it again.

/** Builds the account, and awaits `sync` wherever the fixture's owner synced. */
export async function liveThrough({ library }, sync = () => {}) {
  const space = library.addSpace({ title: 'Tea', instructions: 'Answer like a pangolin.' });
  const own = library.belongingsOf();
  own.memories = [
    { key: 'pets', text: 'Feeds an otter.' },
    { key: 'food', text: 'Likes eels.' },
  ];
  const rewritten = library.add({
    title: 'Oolong',
    space,
    turns: [{ answer: 'Steep it like an aardvark.' }],
  });
  const deleted = library.add({ title: 'Regret', turns: [{ answer: 'The dodo is gone.' }] });
  await sync();
  rewritten.rewriteAnswer(0, 'Steep it like a capybara.');
  deleted.delete();
  own.memories.pop();
  space.instructions = 'Answer like a heron.';
  await sync();
  await sync();
  return { rewritten, deleted };
}
