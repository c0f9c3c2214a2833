import { FORWARDED_HEADERS, type Role, roleSchema } from '../model/api/access';
import { Problem } from '../model/api/problem';

import type { PluginContext } from './protocol/messages';

const grafanaRoleSchema = roleSchema.exclude(['Ingest']);

export function hasRole({ user }: PluginContext): boolean {
  return grafanaRoleSchema.safeParse(user?.role).success;
}

/** Grafana passes on any member's request, whatever its method, so the role has to travel to the engine. */
export function roleOf({ user }: PluginContext): Role {
  const role = grafanaRoleSchema.safeParse(user?.role);
  if (!role.success) {
    throw new Problem(403, 'Weir needs the role Viewer, Editor or Admin in this organisation');
  }
  return role.data;
}

/**
 * Tells the engine who is asking. They are built from the context alone, never from a request's own headers. Grafana gives
 * an anonymous visitor no login.
 */
export function identityHeaders({ orgId, user }: PluginContext, role: Role): Record<string, string> {
  return {
    [FORWARDED_HEADERS.org]: String(orgId),
    [FORWARDED_HEADERS.role]: role,
    [FORWARDED_HEADERS.user]: encodeURIComponent(user?.login || 'anonymous'),
  };
}
