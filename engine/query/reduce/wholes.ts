import { combineResults, wholeOf } from '../../results/combine';
import type { StreamResult } from '../../results/result';
import { checkWorkingEntries } from '../refusals';

/** Parts are joined so many at a time: each join copies the states, which may be large. */
const PARTS_PER_JOIN = 64;

/** Adds a part to those that wait to be joined, so that they stay few. */
function addPart(parts: StreamResult[], part: StreamResult): void {
  if (parts.push(part) >= PARTS_PER_JOIN) {
    parts.splice(0, parts.length, combineResults(parts));
  }
}

/** Gathers the parts of each group and period, until all are in. */
export class Wholes {
  private readonly partsByWhole = new Map<string, StreamResult[]>();

  /** Returns false for a result that is a whole by itself, and is not kept. */
  gather(result: StreamResult): boolean {
    const whole = wholeOf(result);
    if (whole === undefined) {
      return false;
    }
    const parts = this.partsByWhole.get(whole);
    if (parts) {
      addPart(parts, result);
    } else {
      checkWorkingEntries(this.partsByWhole.set(whole, [result]).size, 'results at once');
    }
    return true;
  }

  *combined(): Generator<StreamResult> {
    for (const [whole, parts] of this.partsByWhole) {
      this.partsByWhole.delete(whole);
      yield combineResults(parts);
    }
  }
}
