import type { Command } from 'commander';
import { limitOption, modeOption, sinceOption, spaceOption } from '../flags.ts';
import { lazily } from '../program.ts';
import { untilOption } from '../until-flag.ts';

const DEFAULT_HITS = 20;
/** Anything that starts with one dash, but for the two short flags. */
const EXCLUSION = /^-(?!-|v+$|h$)./;
const QUERY_HELP = `
All words must match; case and accents do not matter.
  pplx-export search green tea          both words
  pplx-export search '"green tea"'      this phrase
  pplx-export search 'oxid*'            words that start so
  pplx-export search tea -milk          without this word`;

export function defineReading(program: Command): void {
  program.commandsGroup('Read (offline):');

  withFilters(program.command('search'))
    .description('find threads by the words in them, best first')
    .argument('<query...>', 'words, "a phrase", prefix* and -excluded')
    .addOption(limitOption('at most n hits; 0 for all').default(DEFAULT_HITS))
    .addHelpText('after', QUERY_HELP)
    .action(lazily(() => import('../commands/search.ts')));
  acceptExclusions(program);

  withFilters(program.command('list'))
    .description('list the threads, newest first')
    .addOption(limitOption('at most n threads'))
    .action(lazily(() => import('../commands/list.ts')));

  program
    .command('show')
    .description('print a thread and its reports as Markdown')
    .argument('<thread>', 'its UUID, the start of its UUID, or its URL')
    .action(lazily(() => import('../commands/show.ts')));

  program
    .command('mcp')
    .description('let an agent search and read the archive: an MCP server on stdio')
    .option('--allow-ask', 'also let it ask Perplexity, which goes online and can spend credits')
    .action(lazily(() => import('../commands/mcp.ts')));
}

function withFilters(command: Command): Command {
  return command
    .addOption(modeOption())
    .addOption(spaceOption())
    .addOption(sinceOption())
    .addOption(untilOption());
}

/** Commander would read `search cake -vanilla` as the flags -v, -a and so on. A space before it makes it a word. */
function acceptExclusions(program: Command): void {
  const parseOptions = program.parseOptions.bind(program);
  const names = () => program.commands.map((command) => command.name());
  program.parseOptions = (words) => {
    const start = words.findIndex((word) => names().includes(word));
    const options = [program, ...program.commands].flatMap((command) => command.options);
    const isValue = (index: number) =>
      options.some(({ long, required }) => required && long === words[index - 1]);
    const isExclusion = (word: string, index: number) =>
      words[start] === 'search' && index > start && EXCLUSION.test(word) && !isValue(index);
    return parseOptions(words.map((word, index) => (isExclusion(word, index) ? ` ${word}` : word)));
  };
}
