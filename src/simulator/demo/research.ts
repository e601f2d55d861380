import type { ThreadSpec } from '../content/specs.ts';
import { lines, paragraphs, source } from './source.ts';

/** Outdoor temperature in °C, and the efficiency that the report’s model gives for it. */
const EFFICIENCY: [outdoors: number, cop: number][] = [
  [-20, 2.4],
  [-15, 2.6],
  [-7, 3],
  [2, 3.6],
  [7, 4.1],
];

function chart(): string {
  const [baseline, unit] = [280, 50];
  const bars = EFFICIENCY.map(([outdoors, cop], index) => {
    const [middle, height] = [110 + index * 105, Math.round(cop * unit)];
    return lines(
      `<rect x="${middle - 34}" y="${baseline - height}" width="68" height="${height}" rx="4" fill="#20808d"/>`,
      `<text x="${middle}" y="${baseline - height - 8}" font-weight="600">${cop.toFixed(1)}</text>`,
      `<text x="${middle}" y="${baseline + 24}">${String(outdoors).replace('-', '−')} °C</text>`,
    );
  });
  return lines(
    '<svg xmlns="http://www.w3.org/2000/svg" width="640" height="330" viewBox="0 0 640 330" font-family="sans-serif" font-size="15" text-anchor="middle" fill="#13343b">',
    '<rect width="640" height="330" rx="8" fill="#fbfaf4"/>',
    '<text x="320" y="36" font-size="18" font-weight="600">Heat delivered per unit of electricity</text>',
    ...bars,
    `<path d="M50 ${baseline}H590" stroke="#13343b"/>`,
    '</svg>\n',
  );
}

export const heatPumps: ThreadSpec = {
  title: 'Do heat pumps work in a cold climate?',
  mode: 'deep-research',
  time: '2026-09-14T20:05:31Z',
  turns: [
    {
      question: 'Do air-source heat pumps still work at −20 °C, and when are they cheaper to run than gas?',
      queries: [
        'air-source heat pump efficiency below freezing',
        'heat pump flow temperature',
        'heat pump and gas boiler running costs',
      ],
      thought:
        'Efficiency depends on the temperature lift, so I will model that first and then compare prices.',
      files: [
        { name: 'efficiency.svg', caption: 'Modelled efficiency by outdoor temperature', content: chart() },
      ],
      answer: paragraphs(
        '**Yes.** A model built for cold climates still delivers about twice as much heat as it uses in electricity at −20 °C, provided that the radiators can run cool.[1][2]',
        'It is cheaper to run than gas when electricity costs less than about **3.3 times** as much per kilowatt-hour.[3] The report has the working.',
      ),
      report: {
        title: 'Heat pumps in the cold',
        body: paragraphs(
          '# Heat pumps in the cold',
          '## The physics',
          'A heat pump moves heat instead of making it. Its coefficient of performance (COP) is the heat delivered per unit of electricity, and the ideal is set by two temperatures in kelvin:[1]',
          '\\[ \\mathrm{COP}_{\\text{ideal}} = \\frac{T_{\\text{hot}}}{T_{\\text{hot}} - T_{\\text{cold}}} \\]',
          'Good machines reach about half of that. The figures below are a model, not measurements: water at 35 °C, half the ideal, and 10 degrees more lift for the heat exchangers.',
          lines(
            '| Outdoors (°C) | COP |',
            '|--:|--:|',
            ...EFFICIENCY.map(([outdoors, cop]) => `| ${outdoors} | ${cop.toFixed(1)} |`),
          ),
          '## What matters most',
          lines(
            '- **Flow temperature.** Water at 55 °C instead of 35 °C costs 20 to 30% of the efficiency, so larger radiators pay off.[2]',
            '- **Capacity.** Output falls as it gets colder. Size the unit by its rating on your coldest days.',
            '- **Frost.** Defrosting costs most in damp air near 0 °C, since very cold air is dry.[1]',
          ),
          '## Running costs',
          'Against a boiler that is 90% efficient, a seasonal COP of 3 breaks even at a price ratio of \\(3 / 0.9 \\approx 3.3\\).[3] Below that ratio, the heat pump wins.\n',
        ),
      },
      sources: [
        source`How a heat pump works | example.org/energy/heat-pump-basics | The smaller the lift, the less work the compressor does.`,
        source`Low-temperature heating | example.com/homes/flow-temperature | Large emitters let the same room be heated by cooler water.`,
        source`Comparing fuel prices | example.net/energy/price-ratio | Divide each price by the efficiency of its appliance.`,
      ],
    },
  ],
};

export const database: ThreadSpec = {
  title: 'SQLite or PostgreSQL for a small web app?',
  mode: 'council',
  time: '2026-08-29T13:27:55Z',
  turns: [
    {
      question: 'SQLite or PostgreSQL for a booking app with 500 users, run by one developer?',
      queries: [],
      members: [
        {
          name: 'Alder Thinking',
          queries: ['SQLite write-ahead log concurrency'],
          answer:
            '**SQLite.** In WAL mode readers and the writer do not block each other, and 500 people will rarely write in the same millisecond. With no server to patch, your time goes into the app.',
        },
        {
          name: 'Birch Pro',
          queries: ['PostgreSQL exclusion constraint for bookings'],
          answer:
            '**PostgreSQL.** The worst bug in a booking app is a double booking. An exclusion constraint on a time range makes overlaps impossible, whatever the application does.',
        },
        {
          name: 'Cedar High',
          queries: ['SQLite backup of a live database'],
          answer:
            '**SQLite, until you need a second server.** Check for overlaps inside `BEGIN IMMEDIATE`, back up with `VACUUM INTO`, and practise restoring before you launch.',
        },
      ],
      answer: paragraphs(
        'Two of the three models choose **SQLite**, and none thinks that speed will decide it.',
        lines(
          '| | Alder Thinking | Birch Pro | Cedar High |',
          '|---|---|---|---|',
          '| Choice | SQLite | PostgreSQL | SQLite |',
          '| Main reason | Nothing to operate | Overlaps are impossible | Easy to back up |',
        ),
        'SQLite allows one writer at a time, which is plenty here and makes a check for overlaps inside the transaction safe.[1] Choose PostgreSQL if you expect several app servers, or want the database itself to enforce the rule.[2]',
      ),
      sources: [
        source`Write-ahead logging | example.org/databases/wal | Many readers, one writer, on one machine.`,
        source`Ranges that may not overlap | example.com/databases/exclusion-constraints | A constraint can reject any two rows whose ranges meet.`,
      ],
    },
  ],
};
