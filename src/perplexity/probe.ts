import { asObject, asString, isObject } from '../base/json.ts';
import { parseInstant } from '../base/time.ts';
import { BadReplyError, RefusedError } from '../net/errors.ts';
import type { Service } from './service.ts';

export interface SignedInUser {
  id: string;
  email: string;
  username: string;
  /** When the login expires. */
  expiresAt: number | undefined;
}

/** Who is signed in, or undefined for nobody: the service answers a dead cookie with `200 {}`. */
export async function probeLogin(service: Service): Promise<SignedInUser | undefined> {
  try {
    return await service.json({ path: '/api/auth/session', probe: true }, readSession);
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
