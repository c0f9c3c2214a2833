import type { FastifyRequest } from 'fastify';

import { Problem } from '../../engine/model/api/problem';
import { PREVIEW_ROLES, type PreviewUser, userFromCookies } from '../user';

/** What Grafana would keep for the organisation of a request's user. It lasts until the preview stops. */
export function byOrg<Kept>(create: () => Kept): (request: FastifyRequest) => Kept {
  const kept = new Map<number, Kept>();
  return ({ headers }) => {
    const { org } = userFromCookies(headers.cookie);
    if (!kept.has(org)) {
      kept.set(org, create());
    }
    return kept.get(org) as Kept;
  };
}

export function requireRole({ headers }: FastifyRequest, role: PreviewUser['role']): void {
  if (PREVIEW_ROLES.indexOf(userFromCookies(headers.cookie).role) < PREVIEW_ROLES.indexOf(role)) {
    throw new Problem(403, `This needs the role ${role}.`);
  }
}

export interface ByUid {
  Params: { uid: string };
}

export function found<Item>(item: Item | undefined, what: string): Item {
  if (item === undefined) {
    throw new Problem(404, `${what} not found`);
  }
  return item;
}
