import { SignInError } from '../base/errors.ts';
import type { SignIn } from '../jobs/job.ts';
import type { Context } from './context.ts';

/** For the commands that have an offline form, which must not load the network code. */
export function signInOnDemand(context: Context): SignIn {
  return {
    async asUsual(work) {
      const { withOnlineJob } = await import('./online.ts');
      return withOnlineJob(context, work);
    },
    isConfigured: (account) => context.config.accounts.has(account),
    async asOther(account, work) {
      const { sessionOptions, withOnlineJob } = await import('./online.ts');
      try {
        return await withOnlineJob(context, work, { ...sessionOptions(context), account });
      } catch (error) {
        if (!(error instanceof SignInError)) throw error;
        return { failures: [{ id: account, title: '', reason: error.message }] };
      }
    },
  };
}
