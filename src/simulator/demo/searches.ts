import type { ThreadSpec } from '../content/specs.ts';
import { lines, paragraphs, source } from './source.ts';

export const tides: ThreadSpec = {
  title: 'Why are there two tides a day?',
  time: '2026-09-21T18:42:10Z',
  turns: [
    {
      question: 'Why are there two tides a day, when there is only one Moon?',
      queries: ['why two tidal bulges', 'tidal force of the Sun and the Moon compared'],
      answer: paragraphs(
        'Because tides come from the **difference** in the Moon’s pull across the Earth. The near side is pulled harder than the centre, and the centre harder than the far side, so the oceans are stretched in both directions at once.[1] The Earth turns through both bulges, and most coasts see a high tide every 12 hours 25 minutes.[2]',
        '## How strong is the stretch?',
        'For a body of mass \\(M\\) at a distance \\(d\\), the tidal acceleration at the Earth’s surface is',
        '\\[ a \\approx \\frac{2GMR}{d^{3}} \\]',
        'where \\(R\\) is the Earth’s radius. Distance enters *cubed*, which is why the small, near Moon beats the Sun.[1][3]',
        lines(
          '| Body | Mass (kg) | Distance (km) | Tidal effect |',
          '|---|--:|--:|--:|',
          '| Moon | \\(7.35 \\times 10^{22}\\) | 384,400 | 1.00 |',
          '| Sun | \\(1.99 \\times 10^{30}\\) | 149,600,000 | 0.46 |',
        ),
        'You can check the last column yourself:',
        lines(
          '```python',
          'def stretch(mass, distance):',
          '    return mass / distance**3',
          '',
          'sun, moon = stretch(1.99e30, 1.496e11), stretch(7.35e22, 3.844e8)',
          'print(f"{sun / moon:.2f}")  # 0.46',
          '```',
        ),
      ),
      sources: [
        source`Tidal forces, step by step | example.org/physics/tidal-forces | Gravity weakens with distance, so an extended body is stretched.`,
        source`The lunar day | example.com/ocean/lunar-day | The Moon returns to the same meridian every 24 hours 50 minutes.`,
        source`Sun against Moon | example.net/astronomy/solar-tides | The solar tide is a little under half the lunar one.`,
      ],
    },
    {
      question: 'So what makes a spring tide?',
      queries: ['spring and neap tides'],
      answer: paragraphs(
        'At new and full Moon the Sun and the Moon lie on one line, and their effects add up: \\(1 + 0.46 = 1.46\\). At the quarters they work at right angles and leave \\(1 - 0.46 = 0.54\\), a **neap tide**. The cycle takes about 14.8 days and has nothing to do with the season.[1]',
        'The shape of a coast matters even more. The Bay of Fundy sloshes at nearly the tide’s own rhythm, and its range reaches 16 metres.[2]',
      ),
      sources: [
        source`Springs and neaps | example.com/ocean/springs-and-neaps | The name comes from the sense “to leap up”.`,
        source`Resonance in bays | example.org/physics/tidal-resonance | A basin near its natural period amplifies the tide.`,
      ],
    },
  ],
};

export const lostCommit: ThreadSpec = {
  title: 'Getting a commit back after git reset --hard',
  time: '2026-08-12T09:15:44Z',
  turns: [
    {
      question: 'I ran git reset --hard and my last two commits are gone. Can I get them back?',
      queries: ['git reflog recover commits after reset'],
      answer: paragraphs(
        'Almost certainly. A reset only moves the branch; the commits stay, and the **reflog** remembers where `HEAD` has been.[1]',
        lines(
          '```sh',
          'git reflog                    # find the line before "reset: moving to"',
          "git branch rescued 'HEAD@{1}' # give that commit a name again",
          '```',
        ),
        lines(
          '| What you lost | Can it come back? |',
          '|---|---|',
          '| Commits | Yes, from the reflog, for 30 days by default[1] |',
          '| Staged changes | Usually, with `git fsck --lost-found`, but without file names[2] |',
          '| Changes never staged | Not from Git. Try your editor’s local history |',
        ),
      ),
      sources: [
        source`The reflog as a safety net | example.org/git/reflog | Entries for unreachable commits expire after 30 days.`,
        source`Finding dangling objects | example.net/git/fsck | Whatever was added to the index was written as a blob.`,
      ],
    },
  ],
};

export const sourdough: ThreadSpec = {
  title: 'Reviving a neglected sourdough starter',
  time: '2026-07-04T07:58:02Z',
  turns: [
    {
      question: 'My sourdough starter spent two months in the fridge and has grey liquid on top. Is it dead?',
      queries: ['sourdough starter grey liquid', 'revive sourdough starter'],
      answer: paragraphs(
        'It is probably just hungry. The liquid is mostly water and alcohol, left once the yeast has run out of food.[1]',
        lines(
          '1. Pour off the liquid and keep **20 g** from underneath.',
          '2. Stir in **50 g of flour** and **50 g of water**, and leave it at about 25 °C.',
          '3. Repeat every 12 hours. It is ready when it doubles within 8 hours of a feed, usually in two to four days.[2]',
        ),
        '> Throw it out if you see fuzzy mould or pink or orange streaks.[1]',
      ),
      sources: [
        source`Is my starter still good? | example.com/baking/starter-health | Dark liquid is harmless; mould is not.`,
        source`A feeding schedule | example.org/bread/feeding | Warmth and regular meals bring most cultures back.`,
      ],
    },
  ],
};
