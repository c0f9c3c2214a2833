import type { Stored } from '../values/stored';

import { combineResults } from './combine';
import type { StreamResult } from './result';
import { LoadedResult } from './storage';

const RESULT_BYTES = 300;

/** A value in a state also takes a place in a list, and one in a set while it is merged. */
const ENTRY_BYTES = 16;
const TEXT_BYTES = 100;

const LEAST_JOIN_BYTES = 64 * 1024;

/** The parts of one whole, given in release order. They are joined as they come, so that they stay few. */
export class Joining {
  /** About how much memory it takes. */
  bytes = 0;
  private parts: StreamResult[] = [];
  private firstBytes = 0;

  add(part: StreamResult): void {
    this.bytes += bytesOf(part);
    this.parts.push(part);
    this.firstBytes ||= this.bytes;
    // A join copies the states so far, so it waits until as much again has come.
    if (this.bytes > 2 * this.firstBytes + LEAST_JOIN_BYTES) {
      const whole = this.result();
      this.parts = [whole];
      this.bytes = this.firstBytes = bytesOf(whole);
    }
  }

  result(): StreamResult {
    return combineResults(this.parts);
  }
}

function bytesOf(result: StreamResult): number {
  const length = result instanceof LoadedResult ? result.json.length : RESULT_BYTES;
  return RESULT_BYTES + 2 * length + (result.part ? bytesOfStates(result.part.states) : 0);
}

export function bytesOfStates(state: Stored): number {
  if (typeof state === 'string' || state instanceof Uint8Array) {
    return TEXT_BYTES + 2 * state.length;
  }
  return Array.isArray(state)
    ? state.reduce((sum: number, each) => sum + bytesOfStates(each), ENTRY_BYTES)
    : ENTRY_BYTES;
}
