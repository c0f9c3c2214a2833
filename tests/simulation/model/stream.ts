import { kindOf } from '../definitions';

import { Rejected } from './measures';
import { withTodaysNames } from './names';
import { countsIn, liesIn, placesOf } from './places';
import { RejectedEvent } from './rejected-event';
import { Step } from './step';

export class Stream {
  name: string;
  source: Stream | undefined;
  steps: Step[] = [];
  output;
  received = 0;
  rejectedByStream = 0;
  lastRejectedId = 0;
  readonly results = [];
  /** Oldest first. */
  waiting: RejectedEvent[] = [];

  constructor(
    readonly world,
    readonly uid: number,
    readonly timeField: string | undefined
  ) {}

  get isRemoved() {
    return !this.world.streams.includes(this);
  }

  get branches() {
    return this.world.streams.filter(({ source }) => source === this);
  }

  /** From the stream that takes the events down to this one. */
  get line(): Stream[] {
    return [...(this.source?.line ?? []), this];
  }

  define({ name, functions }, source: Stream | undefined) {
    let upstream = source?.output ?? { onEventTime: this.timeField !== undefined, windowMs: Infinity };
    this.steps = functions.map((definition, index) => {
      const { uid, name } = definition;
      const kind = kindOf(definition);
      const step = this.steps.find((each) => each.uid === uid) ?? new Step(this.world, this, uid, kind);
      step.define(name, definition[kind], upstream);
      if (step.holder) {
        const passesEventsOn = kind === 'window' && index < functions.length - 1;
        const [windowMs, feeder] = passesEventsOn ? [step.holder.periodMs, upstream.feeder] : [Infinity, step];
        upstream = { onEventTime: true, windowMs, feeder };
      }
      return step;
    });
    return Object.assign(this, { name, source, output: upstream });
  }

  /** An item begins its way, after the functions that lie `behind` it. */
  setOut(item, behind: Step[] = []) {
    this.pass(behind.length, { ...item, start: { stream: this, behind, item } });
  }

  pass(from: number, item) {
    for (const step of this.steps.slice(from)) {
      step.counts.in += 1;
      const outcome = this.attempt(item, { step }, () => {
        if (step.makesResults && !countsIn(item, this)) {
          throw new Rejected();
        }
        return step.take(step.isStateful ? this.timed(item) : item);
      });
      if (outcome !== 'held') {
        step.counts[outcome] += 1;
      }
      if (outcome === 'duplicate') {
        item.request?.duplicates.add(item.index);
      }
      if (outcome !== 'passed') {
        return;
      }
    }
    if (this.attempt(item, {}, () => this.timed(item)) !== 'rejected') {
      this.publish(item);
    }
  }

  private publish(item) {
    const places = placesOf(item, this);
    if (countsIn(item, this)) {
      this.results.push(item);
    }
    for (const topology of this.world.topologies.filter((each) => each.source === this && liesIn(each, places))) {
      this.attempt(item, { topology }, () => topology.take(item));
    }
    for (const branch of this.branches.filter((each) => placesOf(item, each).some(({ isRemoved }) => !isRemoved))) {
      branch.received += 1;
      branch.pass(0, { ...item });
    }
  }

  endBatch(from = 0) {
    this.steps.slice(from).forEach(({ holder }) => holder?.endBatch());
    this.branches.forEach((branch) => branch.endBatch());
  }

  private timed(item) {
    const time = item.time ?? Date.parse(item.data[this.timeField]);
    if (Number.isNaN(time)) {
      throw new Rejected();
    }
    return Object.assign(item, { time });
  }

  private attempt(item, { step, topology }, work: () => unknown) {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Rejected)) {
        throw error;
      }
      this.rejectedByStream += step ? 0 : 1;
      item.request?.rejected.add(item.index);
      new RejectedEvent(this, { ...item, request: undefined }, step, topology).enlist();
      return 'rejected';
    }
  }

  snapshot() {
    const { name, received, rejectedByStream } = this;
    return {
      name,
      paused: this.world.isPaused && !this.source,
      received,
      rejectedByStream,
      functions: this.steps.map(({ name, counts, holder }) => ({
        name,
        events: { ...counts, open: (holder?.sessions ?? []).flatMap(({ events }) => events).length },
        sessions: (holder?.sessions ?? []).map((session) => holder.viewOf(session)),
      })),
      waiting: this.waiting.map((rejected) => rejected.view),
      results: this.results.map((item) => withTodaysNames(item, this.output).data),
    };
  }
}
