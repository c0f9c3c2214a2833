import { randomUUID } from 'node:crypto';

import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';

import { Problem } from '../../engine/model/api/problem';

import type { Folders } from './folder-routes';
import { byOrg, type ByUid, found, requireRole } from './orgs';

const ALL = '/api/v1/provisioning/alert-rules';
const ONE = `${ALL}/:uid`;

/** The fields that Grafana's documentation requires. */
const ruleSchema = z.looseObject({
  uid: z.string().max(40).default(randomUUID),
  title: z.string().min(1).max(190),
  folderUID: z.string(),
  ruleGroup: z.string().min(1),
  condition: z.string(),
  data: z.array(z.looseObject({ refId: z.string(), datasourceUid: z.string(), model: z.looseObject({}) })).min(1),
  for: z.string(),
  noDataState: z.enum(['Alerting', 'NoData', 'OK', 'KeepLast']),
  execErrState: z.enum(['Alerting', 'Error', 'OK', 'KeepLast']),
});

type Rule = z.output<typeof ruleSchema>;

/** Keeps rules, and evaluates none. */
export function addRuleRoutes(server: FastifyInstance, folders: Folders): void {
  const rulesOf = byOrg(() => new Map<string, Rule>());
  const storedRuleOf = (request: FastifyRequest<ByUid>): Rule =>
    found(rulesOf(request).get(request.params.uid), 'Rule');

  function sentRuleOf(request: FastifyRequest): Rule {
    requireRole(request, 'Editor');
    const { data: rule, error } = ruleSchema.safeParse(request.body);
    if (error) {
      throw new Problem(400, z.prettifyError(error));
    }
    folders.named(request, rule.folderUID);
    // Grafana's form will not edit a rule that has a provenance.
    return { ...rule, provenance: 'x-disable-provenance' in request.headers ? undefined : 'api' };
  }

  server.get(ALL, async (request) => [...rulesOf(request).values()]);
  server.post(ALL, async (request, reply) => {
    const rule = sentRuleOf(request);
    if (rulesOf(request).has(rule.uid)) {
      throw new Problem(409, 'There is a rule with this uid already.');
    }
    rulesOf(request).set(rule.uid, rule);
    return reply.code(201).send(rule);
  });
  server.get<ByUid>(ONE, async (request) => storedRuleOf(request));
  server.put<ByUid>(ONE, async (request) => {
    const rule = { ...sentRuleOf(request), uid: storedRuleOf(request).uid };
    rulesOf(request).set(rule.uid, rule);
    return rule;
  });
  server.delete<ByUid>(ONE, async (request, reply) => {
    requireRole(request, 'Editor');
    rulesOf(request).delete(request.params.uid);
    return reply.code(204).send();
  });
}
