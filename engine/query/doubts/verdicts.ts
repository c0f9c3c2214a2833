import type { Notice } from '../../model/query/frames';
import type { Allowance } from '../../results/allowance';

import type { Cut } from './overlaps';

const VERDICT_BYTES = 60;
const MAX_NOTICES = 10;

/** Why some results do not give a value, and what would help. */
type Cause = `${string}. ${string}`;

const CURE = 'Recompute those periods, or keep the range to one side of the edit';

export const PARTIAL: Cause =
  'a result is partial, and so may lack events of an earlier one. Recompute its period to make it whole';

export const ADDED_LATE: Cause =
  'a result has events from before the value was added. Recompute its period to count them';

export function edited(change: string): Cause {
  return `results from before and after an edit meet, in which ${change}. ${CURE}`;
}

export function recut(one: Cut, other: Cut): Cause {
  const fields = [one, other].map(({ groupBy }) => `[${groupBy.join(', ')}]`).sort();
  return edited(
    fields[0] === fields[1] ? 'the period or the zone was changed' : `groupBy was changed (${fields.join(' and ')})`
  );
}

/** `outcome` says what became of the values. */
export function noticeOf(fields: ReadonlySet<string>, outcome: string, cause: Cause): Notice {
  const names = Array.from(fields, (field) => `"${field}"`).join(', ');
  return { severity: 'warning', text: `${names} ${fields.size > 1 ? 'are' : 'is'} ${outcome} where ${cause}.` };
}

/** The points at which values cannot be told. */
export class Verdicts {
  private readonly pointsByField = new Map<string, Set<string>>();
  private readonly fieldsByCause = new Map<Cause, Set<string>>();

  constructor(private readonly memory: Allowance) {}

  get isEmpty(): boolean {
    return this.pointsByField.size === 0;
  }

  add(point: string, fields: readonly string[], cause: Cause): void {
    for (const field of fields) {
      const points = this.pointsByField.get(field) ?? new Set<string>();
      this.memory.take(points.has(point) ? 0 : VERDICT_BYTES);
      this.pointsByField.set(field, points.add(point));
      this.fieldsByCause.set(cause, (this.fieldsByCause.get(cause) ?? new Set<string>()).add(field));
    }
  }

  has(point: string, field: string): boolean {
    return this.pointsByField.get(field)?.has(point) ?? false;
  }

  notices(outcome: string): Notice[] {
    return [...this.fieldsByCause].slice(0, MAX_NOTICES).map(([cause, fields]) => noticeOf(fields, outcome, cause));
  }
}
