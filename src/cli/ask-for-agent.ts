/** The online half of `mcp --allow-ask`. It loads with the first question. */
import { askQuestion } from '../jobs/asking/ask.ts';
import { checkQuestion } from '../jobs/asking/query.ts';
import type { JobEvent } from '../jobs/job.ts';
import type { Asker } from '../mcp/ask-tool.ts';
import type { Context } from './context.ts';
import { sessionOptions, withOnlineJob } from './online.ts';

export function askerFor(context: Context): Asker {
  return (question, call, onUpdate) => {
    checkQuestion(question);
    const report = (event: JobEvent) => {
      context.progress.report(event);
      call.report(event);
    };
    const ofCall = { report, signal: call.signal };
    return withOnlineJob(
      context,
      (job) => askQuestion({ ...job, ...ofCall }, { ...question, config: context.config }, onUpdate),
      // Standard input belongs to the protocol, so nobody can be prompted.
      { ...sessionOptions(context), ...ofCall, attended: false },
    );
  };
}
