import type { Fill } from '../../../model/api/topologies';
import type { Solution } from '../../../solution/solution';
import type { Topology } from '../../../topology/topology';

const LATEST = 'latest';
const ADVISED = 'advised';

/** What is stored of a topology's latest fill. */
export type FillRecord = Omit<Fill, 'refusal' | 'skipped' | 'isAdvised'>;

export const NO_FILL: FillRecord = {
  state: 'none',
  actor: null,
  startedAt: null,
  progress: 0,
  read: 0,
  taken: 0,
  rejected: 0,
  firstRejection: null,
  error: null,
};

export function latestFillOf({ reports }: Topology): FillRecord {
  const json = reports.notes.fill.get(LATEST);
  return json === undefined ? NO_FILL : (JSON.parse(json) as FillRecord);
}

export function recordFill({ reports }: Topology, record: FillRecord): void {
  reports.notes.fill.set(LATEST, JSON.stringify(record));
  if (record.state === 'done') {
    reports.notes.fill.delete(ADVISED);
  }
}

export function isFillAdvised({ reports }: Topology): boolean {
  return reports.notes.fill.has(ADVISED);
}

/** After an edit, marks the topologies with a table that has not been given its stream's results so far. */
export function adviseFills(before: Solution, after: Solution): void {
  for (const topology of after.topologies.values()) {
    const former = before.topologyWithStateId(topology.stateId);
    const hasMissed = topology.reports.intakes.some(({ table, rules }) => {
      const stream = after.stream(rules.feed.stream);
      const was = former?.reports.intakeOf(table.name)?.rules;
      const isSame = was?.signature === rules.signature && before.stream(was.feed.stream).id === stream.id;
      return !isSame && stream.record.results > 0;
    });
    if (hasMissed) {
      topology.reports.notes.fill.set(ADVISED, '');
    }
  }
}
