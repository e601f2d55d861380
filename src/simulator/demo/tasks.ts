import type { ThreadSpec } from '../content/specs.ts';
import { lines, paragraphs, source } from './source.ts';

const SOWING = [
  ['Tomatoes', 'Indoors', '3 April', '29 May'],
  ['Peas', 'Outdoors', '10 April', 'Not moved'],
  ['Basil', 'Indoors', '17 April', '29 May'],
  ['French beans', 'Outdoors', '22 May', 'Not moved'],
];
const COLUMNS = ['Crop', 'Where', 'Sow', 'Plant out'];

const hardiness = source`Hardy and tender vegetables | example.com/garden/hardiness | Peas shrug off a light frost; basil does not.`;

export const sowingCalendar: ThreadSpec = {
  title: 'A sowing calendar for the balcony',
  mode: 'computer',
  time: '2026-09-06T10:12:26Z',
  turns: [
    {
      question:
        'Make me a sowing calendar as a CSV file for tomatoes, peas, basil and French beans. Our last frost is around 15 May.',
      thought: 'I will have each crop’s timing looked up, then count from 15 May.',
      queries: ['frost tolerance of vegetables'],
      subAgents: [
        {
          name: 'Sowing times',
          prompt: 'Find when to sow tomatoes, peas, basil and French beans, in weeks from the last frost.',
          queries: ['weeks before last frost sowing chart'],
          sources: [
            source`Counting back from the frost | example.org/garden/sowing-chart | Most packets give their timing in weeks.`,
          ],
          answer: lines(
            '- Tomatoes: indoors, six weeks before the last frost.',
            '- Peas: outdoors, five weeks before.',
            '- Basil: indoors, four weeks before.',
            '- French beans: outdoors, a week after, once the soil is warm.',
          ),
        },
      ],
      files: [
        {
          name: 'sowing-calendar.csv',
          content: `${lines(...[COLUMNS, ...SOWING].map((row) => row.join(',')))}\n`,
        },
      ],
      answer: paragraphs(
        'Here is the calendar, also saved as `sowing-calendar.csv`.',
        lines(...[COLUMNS, COLUMNS.map(() => '---'), ...SOWING].map((row) => `| ${row.join(' | ')} |`)),
        'Only the peas can take a frost.[1] Give the tomatoes and basil a week of days outside and nights inside before they move out for good.',
      ),
      sources: [hardiness],
    },
  ],
};
