import { z } from 'zod';

import { Problem } from '../model/api/problem';

import type { PluginContext } from './protocol/messages';

/** The login under which Grafana runs the saved queries of an externally shared dashboard. */
const GRAFANA_ITSELF = 'service';

const VARIABLE = /\$\{\w|\$[a-z_]|\[\[\w/i;

const filteredSchema = z.object({
  filters: z.array(z.object({ values: z.unknown(), match: z.string().optional(), exclude: z.boolean().optional() })),
});

/**
 * Grafana fills in no variables on an externally shared dashboard. A filter that excludes one, or compares with one, would
 * then show the public what the dashboard's author sees hidden.
 */
export function refuseUnfilledFilters({ user }: PluginContext, query: unknown): void {
  const filters = user?.login === GRAFANA_ITSELF ? (filteredSchema.safeParse(query).data?.filters ?? []) : [];
  const widening = filters.filter(({ match = 'equals', exclude }) => exclude || match !== 'equals');
  if (widening.flatMap(({ values }) => values).some((value) => VARIABLE.test(String(value)))) {
    throw new Problem(400, 'A filter uses a variable, which Grafana does not fill in here. Give it plain values.');
  }
}
