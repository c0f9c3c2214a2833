import { kindOf } from '../definitions';

import { Rejected } from './measures';
import { withTodaysNames } from './names';
import { countsIn, liesIn, placesOf } from './places';
import { RejectedEvent } from './rejected-event';
import { arrivingAt } from './sinks';
import { Step } from './step';

export class Stream {
  name: string;
  source: Stream | undefined;
  steps: Step[] = [];
  output;
  received = 0;
  rejectedByStream = 0;
  lastRejectedId = 0;
  /** With every revision. */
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

  /** What a default read shows. */
  get currentResults() {
    const isReplaced = ({ whole }, index) =>
      this.results.slice(index + 1).some((each) => each.replaces && each.whole === whole);
    return this.results.filter(
      (item, index) => !(item.replaces && item.data.meta.withdrawn) && !isReplaced(item, index)
    );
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
        upstream = { onEventTime: true, windowMs, feeder, isRevisable: step.holder.isRevised };
      }
      return step;
    });
    return Object.assign(this, { name, source, output: upstream });
  }

  /** An item begins its way, after the functions that lie `behind` it. */
  setOut(item, behind: Step[] = []) {
    this.pass(behind.length, { ...item, start: { stream: this, behind, item } });
  }

  /** The functions from one that has a memory, or from the top, up to the next that has one. */
  private segmentAt(index: number) {
    const from = this.steps.findLastIndex(({ isStateful }, at) => at < index && isStateful) + 1;
    const next = this.steps.slice(from).find(({ isStateful }) => isStateful);
    const steps = this.steps.slice(from, next?.index);
    return {
      place: this.steps[from - 1] ?? this,
      from,
      next,
      functions: steps.map((step) => ({ step, name: step.name, settings: step.settings })),
    };
  }

  /** A revision passes the functions that its first one passed, unless one with a memory has come or gone there. */
  private segmentFor(item, index: number) {
    const today = this.segmentAt(index);
    const isBound = (this.steps[index]?.upstream ?? this.output).isRevisable && countsIn(item, this);
    if (!item.revision || !isBound) {
      return today;
    }
    const { pins } = item.whole;
    const pinned = pins.set(today.place, pins.get(today.place) ?? today).get(today.place);
    return index === today.from && pinned.next === today.next ? { ...today, functions: pinned.functions } : today;
  }

  /** For a revision that is re-sent, and sets out at this function. */
  bind({ whole }, index: number) {
    const today = this.segmentAt(index);
    whole.pins.set(today.place, whole.pins.get(today.place) ?? today);
  }

  pass(index: number, item) {
    const { place, from, next, functions } = this.segmentFor(item, index);
    const way = this.steps.toSpliced(from, (next?.index ?? Infinity) - from, ...functions.map(({ step }) => step));
    this.world.note(way.some((step) => step.index < 0) && 'a revision passes a function that has been removed');
    if (!functions.slice(index - from).every((each) => this.passes(item, { ...each, place, way }))) {
      return;
    }
    if (!next?.memory) {
      return this.reach(next, item, { place, way });
    }
    if (this.passes(item, { step: next, place, way })) {
      this.pass(next.index + 1, item);
    }
  }

  private passes(item, at) {
    const { step, settings } = at;
    step.counts.in += 1;
    const outcome = this.attempt(item, at, () => {
      if (step.makesResults && !countsIn(item, this)) {
        throw new Rejected();
      }
      return step.take(step.isStateful ? this.timed(item) : item, settings);
    });
    if (outcome !== 'held') {
      step.counts[outcome] += 1;
    }
    if (outcome === 'duplicate') {
      item.request?.duplicates.add(item.index);
    }
    return outcome === 'passed';
  }

  /** The item has come to an aggregator's step, or with none to the stream's end. */
  private reach(step, item, at) {
    if (!step && this.attempt(item, at, () => this.timed(item)) === 'rejected') {
      return;
    }
    const isRevision = item.revision && (step?.upstream ?? this.output).isRevisable && countsIn(item, this);
    for (const each of isRevision ? arrivingAt({ stream: this, step }, item) : [item]) {
      this.deliver(step, each, at);
    }
    const isDue = (branch) => !step && placesOf(item, branch).some(({ isRemoved }) => !isRemoved);
    for (const branch of this.branches.filter(isDue)) {
      branch.received += 1;
      branch.pass(0, { ...item });
    }
  }

  deliver(step, item, at = { way: this.steps }) {
    if (step) {
      return this.passes(item, { ...at, step });
    }
    if (countsIn(item, this)) {
      this.results.push({ ...item, storedAtMs: this.world.nowMs });
    }
    const places = placesOf(item, this);
    for (const topology of this.world.topologies.filter((each) => each.source === this && liesIn(each, places))) {
      const unbound = { ...item, revision: undefined };
      this.attempt(unbound, { topology, way: this.steps }, () => topology.take(item));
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

  private attempt(item, at, work: () => unknown) {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Rejected)) {
        throw error;
      }
      this.rejectedByStream += at.step ? 0 : 1;
      item.request?.rejected.add(item.index);
      const rejected = new RejectedEvent(this, { ...item, request: undefined, replaces: false }, at);
      rejected.enlist();
      // What has rejected it may be put right before its next revision comes.
      if (item.revision) {
        item.whole.pins.set(at.place, null);
        item.whole.waiting.push(rejected);
      }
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
