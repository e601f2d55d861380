import { type Command, InvalidArgumentError, Option } from 'commander';
import { DAY, SECOND } from '../../base/time.ts';
import { ASK_MODES, SOURCES, type Source } from '../../perplexity/ask-modes.ts';
import { parseSeconds } from '../flags.ts';
import { lazily } from '../program.ts';

const ANSWER_HELP = `
In a terminal the answer appears as it is written. Piped, or with --json, stdout is one JSON line.
A question is never sent twice: after an interruption use \`wait\`, and after exit code 3
\`pplx-export sync\`, instead of asking again. No sync finds an incognito thread: use \`wait\`.`;

export function defineAsking(program: Command): void {
  const ask = program
    .command('ask')
    .description('ask a question, show the answer and archive its thread; the word ask can be left out')
    .argument('[prompt]', 'the question; text on standard input is added to it')
    .argument('[-]', 'wait for standard input, however long it takes')
    .addOption(new Option('--mode <mode>', 'how it is answered').choices(ASK_MODES).default('search'))
    .option('--models <ids>', "a search's model, or a council's 2 or 3, separated by commas", parseModels)
    .option('--sources <list>', `where to search: ${SOURCES.join(',')} or none (default: web)`, parseSources)
    .option('--attach <file>', 'send a file along (repeatable)', (file, files: string[] = []) => [
      ...files,
      file,
    ])
    .option('--incognito', 'keep the thread out of your library; Perplexity drops it after a day')
    .option('--space <space>', 'the title, slug, UUID or URL of the space to ask in', 'home')
    .option('--continue <thread>', 'follow up the thread with this UUID, start of a UUID or URL, or `last`')
    .option('--no-telemetry', 'accepted for old scripts: none is ever sent');
  withAnswerFlags(ask).action(lazily(() => import('../commands/ask.ts')));

  const wait = program
    .command('wait')
    .description("collect a thread's last answer, for example after an interruption")
    .argument('<thread>', 'its UUID, the start of its UUID, or its URL');
  withAnswerFlags(wait).action(lazily(() => import('../commands/wait.ts')));

  program
    .command('models')
    .description('list the models that the account can ask')
    .option('--refresh', 'also save the list, from which questions take their default models')
    .action(lazily(() => import('../commands/models.ts')));

  program
    .command('quota')
    .description('show how many questions of each mode are left')
    .action(lazily(() => import('../commands/quota.ts')));

  program
    .command('mark-read')
    .description('mark a thread as read')
    .argument('<thread>', 'its UUID, the start of its UUID, or its URL')
    .action(lazily(() => import('../commands/mark-read.ts')));

  program
    .command('space-create')
    .description('create a private space')
    .argument('<title>', 'its title')
    .option('--description <text>', 'its description')
    .action(lazily(() => import('../commands/space-create.ts')));
}

function withAnswerFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--format <format>', 'text is just the answer and its sources').choices(['text', 'json']),
    )
    .option('--mark-read', 'mark the thread as read')
    .option('--no-export', 'leave the archive alone')
    .option(
      '--timeout <seconds>',
      'give up when nothing new comes for this long (default: 600)',
      parseTimeout,
    )
    .addHelpText('after', ANSWER_HELP);
}

function commaSeparated(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

function parseSources(text: string): Source[] {
  if (text === 'none') return [];
  const names = commaSeparated(text);
  const sources = names.flatMap((name) => SOURCES.find((source) => source === name) ?? []);
  if (sources.length > 0 && sources.length === names.length) return sources;
  throw new InvalidArgumentError(`Give any of ${SOURCES.join(', ')}, separated by commas, or just none.`);
}

function parseModels(text: string): string[] {
  const models = commaSeparated(text);
  if (models.length === 0) throw new InvalidArgumentError('Give at least one id from `pplx-ask models`.');
  return models;
}

/** The upper limit keeps clear of the length at which a timer fires at once. */
function parseTimeout(text: string): number {
  const timeout = parseSeconds(text);
  if (timeout > 0 && timeout <= DAY / SECOND) return timeout;
  throw new InvalidArgumentError(`Give more than 0 and at most ${DAY / SECOND} seconds.`);
}
