import { billing } from './billing';
import { kpis } from './kpis';
import { network } from './network';
import { overview } from './overview';
import { results } from './results';
import { rules } from './rules';

/** What Grafana reads, by its path in the provisioning folder. */
export const FILES: Record<string, object> = {
  'dashboards/overview.json': overview,
  'dashboards/results.json': results,
  'dashboards/kpis.json': kpis,
  'dashboards/billing.json': billing,
  'dashboards/network.json': network,
  'alerting/rules.json': rules,
};
