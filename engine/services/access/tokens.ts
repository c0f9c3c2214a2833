import { createHash, randomBytes, randomUUID } from 'node:crypto';

import type { NewToken, Token, TokenRequest } from '../../model/api/access';
import { Problem } from '../../model/api/problem';
import type { Actor } from '../../partition/context';
import { type TokenRecord, dropRecord, putRecord } from '../../partition/records';
import type { Runtime } from '../../partition/runtime';
import { ENGINE_SCOPE } from '../../partition/scope';
import type { State } from '../../partition/state';
import { timestampOf } from '../../sessions/views';

export function randomToken(): string {
  return `weir_${randomBytes(32).toString('base64url')}`;
}

/** Tokens are long and random, so a fast hash is enough. */
export function hashOfToken(token: string): string {
  return createHash('sha256').update(token).digest('base64');
}

function shown({ hash, createdAtMs, ...rest }: TokenRecord): Token {
  return { ...rest, createdAt: timestampOf(createdAtMs) };
}

export function tokensOf(state: State, isVisible: (org: number) => boolean): Token[] {
  return [...state.tokens.values()]
    .filter(({ org }) => isVisible(org))
    .sort((one, other) => one.createdAtMs - other.createdAtMs)
    .map(shown);
}

export function createToken(
  runtime: Runtime,
  actor: Actor,
  { name, role, org = actor.org }: TokenRequest
): Promise<NewToken> {
  return runtime.run(
    (transaction) => {
      const token = randomToken();
      const record = {
        id: randomUUID(),
        name,
        role,
        org,
        hash: hashOfToken(token),
        createdAtMs: transaction.nowMs,
        createdBy: actor.name,
      };
      transaction.state.tokens.set(record.hash, record);
      transaction.write(putRecord('token', record.id, record));
      return { ...shown(record), token };
    },
    { scope: ENGINE_SCOPE }
  );
}

export function revokeToken(runtime: Runtime, id: string, isVisible: (org: number) => boolean): Promise<void> {
  return runtime.run(
    (transaction) => {
      const record = [...transaction.state.tokens.values()].find((token) => token.id === id && isVisible(token.org));
      if (!record) {
        throw new Problem(404, 'There is no such token');
      }
      transaction.state.tokens.delete(record.hash);
      transaction.write(dropRecord('token', id));
    },
    { scope: ENGINE_SCOPE }
  );
}
