import { asObject, asString, isObject } from '../base/json.ts';
import { parseInstant } from '../base/time.ts';
import { BadReplyError, RefusedError } from '../net/errors.ts';
import { ACCOUNT_HEADER, type Service } from './service.ts';

export const PROBE_PATH = '/api/auth/session';

export interface SignedInUser {
  id: string;
  email: string;
  username: string;
  /** When the login expires. */
  expiresAt: number | undefined;
}

/**
 * Who is signed in, or undefined for nobody. The service answers `200 {}` to a dead cookie, and also to a good
 * per-account cookie that comes without `userId`. It answers 401 when `userId` is not the cookie's.
 */
export async function probeLogin(
  service: Service,
  userId: string | undefined,
): Promise<SignedInUser | undefined> {
  const headers = { ...(userId && { [ACCOUNT_HEADER]: userId }) };
  try {
    return await service.json({ path: PROBE_PATH, headers, probe: true }, readSession);
  } catch (error) {
    if (error instanceof RefusedError) return undefined;
    throw error;
  }
}

function readSession(json: unknown): SignedInUser | undefined {
  if (json !== null && !isObject(json)) throw new BadReplyError('the reply is not a login session');
  const { user, expires } = asObject(json);
  const { id, email, username } = asObject(user);
  if (!asString(id)) return undefined;
  return {
    id: asString(id),
    email: asString(email),
    username: asString(username),
    expiresAt: parseInstant(expires),
  };
}
