import type { AccumulatorTable } from '../../../accumulators/table';
import type { Stored } from '../../../values/stored';
import { weightOf } from '../wholes/whole-files';

const STEP_BYTES = 250;

/** A step that has events or is filled. Its states are a summary, by today's recipe. */
export interface Step {
  readonly startMs: number;
  readonly count: number;
  readonly first: bigint;
  readonly last: bigint;
  readonly states: readonly Stored[];
}

interface Block {
  readonly steps: Step[];
  /** The states of all its steps, while it is full. */
  merged: readonly Stored[] | undefined;
}

function bytesOf({ states }: Step): number {
  return STEP_BYTES * weightOf(states);
}

/**
 * The steps of one group's latest sliding period. They lie in blocks that are merged once, so a period of n steps takes
 * about 2√n merges, and a set is held twice at most.
 */
export class RecentSteps {
  count = 0;
  bytes = STEP_BYTES;
  private readonly blocks: Block[] = [];

  constructor(private readonly blockLength: number) {}

  get isEmpty(): boolean {
    return this.blocks.length === 0;
  }

  /** The times of the first and last event, if there is any. */
  get extent(): { first: bigint; last: bigint } | undefined {
    const hasEvents = ({ count }: Step): boolean => count > 0;
    if (this.count === 0) {
      return undefined;
    }
    const first = this.blocks.find(({ steps }) => steps.some(hasEvents))?.steps.find(hasEvents) as Step;
    const last = this.blocks.findLast(({ steps }) => steps.some(hasEvents))?.steps.findLast(hasEvents) as Step;
    return { first: first.first, last: last.last };
  }

  /** In order of time. */
  add(step: Step): void {
    const block = this.blocks.at(-1);
    if (block && block.steps.length < this.blockLength) {
      block.steps.push(step);
    } else {
      this.blocks.push({ steps: [step], merged: undefined });
    }
    this.count += step.count;
    this.bytes += bytesOf(step);
  }

  dropBefore(startMs: number): void {
    for (let block = this.blocks[0]; block && (block.steps[0] as Step).startMs < startMs; block = this.blocks[0]) {
      const step = block.steps.shift() as Step;
      this.count -= step.count;
      this.bytes -= bytesOf(step);
      block.merged = undefined;
      if (block.steps.length === 0) {
        this.blocks.shift();
      }
    }
  }

  /** Puts the states of all its steps in slot 0, and overwrites slot 1. */
  mergeInto(table: AccumulatorTable): void {
    table.clear(0);
    for (const block of this.blocks) {
      if (block.steps.length < this.blockLength) {
        block.steps.forEach(({ states }) => table.mergeSaved(0, states));
        continue;
      }
      if (!block.merged) {
        table.clear(1);
        block.steps.forEach(({ states }) => table.mergeSaved(1, states));
        block.merged = table.save(1);
      }
      table.mergeSaved(0, block.merged);
    }
  }
}
