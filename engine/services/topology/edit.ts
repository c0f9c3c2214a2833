import type { Holding, Loss } from '../../model/api/edits';
import type { SteadyClock } from '../../partition/steady-clock';
import type { Store, Write } from '../../store/store';
import { planReports } from '../../topology/edit-losses';
import type { Topology } from '../../topology/topology';

import { planHistory } from './history/edit';
import { inSlices } from './slices';

/**
 * What an edit keeps and loses of a topology, which it removes if there is no `after`. It changes nothing. `adopt`
 * drops the lost reports, and `writes`, committed with the edit, drop the lost history.
 */
export async function planTopologyEdit(
  store: Store,
  before: Topology,
  after: Topology | undefined,
  steady: SteadyClock
): Promise<{ keeps: Holding[]; loses: Loss[]; writes: Write[] }> {
  const reports = await inSlices(planReports(before, after));
  const history = await planHistory(store, before, after, steady);
  return {
    keeps: [...reports.keeps, ...history.keeps].filter(({ count }) => count > 0),
    loses: [...reports.loses, ...history.loses].filter(({ count }) => count > 0),
    writes: history.writes,
  };
}
