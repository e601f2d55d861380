import type { ThreadSpec } from '../content/specs.ts';
import { lines, paragraphs, source } from './source.ts';

export const bayes: ThreadSpec = {
  title: 'Bayes’ theorem, with a medical test',
  mode: 'study',
  time: '2026-08-03T16:20:09Z',
  turns: [
    {
      question: 'Teach me Bayes’ theorem with an example, then quiz me.',
      queries: ['Bayes theorem natural frequencies'],
      answer: paragraphs(
        'A disease affects 1% of people. A test finds 90% of the cases, and wrongly flags 5% of the healthy. You test positive: how likely is it that you are ill? Counting people makes it easy.[1]',
        lines(
          '| Of 10,000 people | Positive | Negative |',
          '|---|--:|--:|',
          '| 100 ill | 90 | 10 |',
          '| 9,900 healthy | 495 | 9,405 |',
        ),
        'Only 90 of the 585 positives are ill. Bayes’ theorem is that same count, written with probabilities:',
        '\\[ P(\\text{ill} \\mid +) = \\frac{P(+ \\mid \\text{ill})\\,P(\\text{ill})}{P(+)} = \\frac{0.9 \\times 0.01}{0.0585} \\approx 0.15 \\]',
        '**Your turn:** those 585 take a second, independent test. What does another positive mean?',
      ),
      sources: [
        source`Thinking in natural frequencies | example.org/statistics/frequencies | Counts are easier to reason with than percentages.`,
      ],
    },
    {
      question: '81 ill people and about 25 healthy ones test positive again, so roughly 77%?',
      queries: [],
      answer:
        'Exactly: \\(81 / (81 + 24.75) \\approx 0.77\\). The first result became the starting point for the second. Each positive multiplies the *odds* by \\(0.9 / 0.05 = 18\\).',
      sources: [],
    },
  ],
};

export const seasons: ThreadSpec = {
  title: '为什么会有四季？',
  mode: 'study',
  time: '2026-07-19T11:03:48Z',
  turns: [
    {
      question: '为什么会有四季？是因为夏天地球离太阳更近吗？',
      queries: ['四季的成因 地轴倾角', '正午太阳高度角 计算'],
      answer: paragraphs(
        '不是。地球在每年**一月初**离太阳最近，那时北半球正是冬天。[1]四季来自地轴约 23.4° 的倾斜：朝向太阳的半球，阳光更直，白天也更长。[2]',
        '设当地纬度为 \\(\\varphi\\)，太阳直射点的纬度为 \\(\\delta\\)，正午太阳高度角就是',
        '\\[ h = 90^\\circ - |\\varphi - \\delta| \\]',
        '以北京（约北纬 40°）为例：',
        lines(
          '| 节气 | 直射点 | 正午太阳高度 | 昼长 |',
          '|---|---|--:|--:|',
          '| 夏至 | 北纬 23.4° | 73.4° | 约 15 小时 |',
          '| 春分、秋分 | 赤道 | 50° | 约 12 小时 |',
          '| 冬至 | 南纬 23.4° | 26.6° | 约 9 小时 |',
        ),
        '**想一想**：如果地轴不倾斜，北京的正午太阳高度会怎样变化？',
      ),
      sources: [
        source`近日点与远日点 | example.net/astronomy/perihelion | 日地距离在一年中只相差约 3%。`,
        source`地轴倾斜与四季 | example.org/geography/seasons | 南北半球的季节正好相反。`,
      ],
    },
  ],
};
