import { isDeepStrictEqual } from 'node:util';

import { withTodaysNames } from './names';
import { liesIn, placesOf } from './places';

/** The index of the function that follows the last of these. */
const indexAfter = (stream, steps) => stream.steps.findLastIndex((step) => steps.includes(step)) + 1;

const namedAt = (item, stream, index: number) => withTodaysNames(item, stream.steps[index]?.upstream ?? stream.output);

/** An event in a stream's list. A function has rejected it, or a topology, or else the stream itself. */
export class RejectedEvent {
  id: number;
  /** Where it has not counted. */
  readonly places;
  /** Its id at each `deduplicate` that it has passed, and at the one ahead, if that can be told. */
  claims;
  /** It is among those that are being re-sent, and has yet to have its turn. */
  isChosen = false;
  /** The claims that another of those has taken over meanwhile. */
  private readonly overtaken = [];
  private readonly step;
  private readonly passed;
  private isAfresh = false;
  private readonly rejecterName: string | null;

  constructor(
    readonly stream,
    private readonly item,
    { step, name = step?.name, topology, way }
  ) {
    const index = step ? way.indexOf(step) : way.length;
    this.step = step;
    this.places = topology ? [topology] : placesOf(item, stream);
    this.claims = [...(item.claims ?? []), ...this.claimAhead(way.slice(index))];
    this.passed = [...this.above, ...way.slice(0, index)];
    this.rejecterName = (step?.index >= 0 ? step.name : name) ?? null;
  }

  private claimAhead(ahead) {
    const end = ahead.findIndex(({ isStateful }) => isStateful);
    const { memory, settings } = ahead[end] ?? {};
    const id = memory?.idOf(this.item.data, this.item.time ?? Date.parse(this.item.data[this.stream.timeField]));
    const mayChange = id && ahead.slice(0, end).some(({ sets }) => settings.by.includes(sets));
    // A filter might drop one of two events with this id, so then only an exact copy stands for it.
    const exactly = ahead.slice(0, end).some(({ kind }) => kind === 'filter') ? this.item.data : undefined;
    return id && !mayChange ? [{ memory, id, isAhead: true, exactly }] : [];
  }

  private get start() {
    const { stream, behind } = this.item.start;
    return { stream, index: indexAfter(stream, behind) };
  }

  /** The functions of other streams that lie between its start and its list today. */
  private get above() {
    const { stream: top, index } = this.start;
    const streams = this.stream.line.slice(top.line.length - 1, -1);
    return streams.flatMap(({ steps }, depth) => steps.slice(depth === 0 ? index : 0));
  }

  /** The functions from its start to the last that it has passed, as they are today. */
  private get way() {
    const from = this.start.stream === this.stream ? this.start.index : 0;
    return [...this.above, ...this.stream.steps.slice(from, indexAfter(this.stream, this.passed))];
  }

  /** An edit may have removed a `deduplicate`, or changed what an id is. */
  private get liveClaims() {
    const steps = this.stream.line.flatMap((stream) => stream.steps);
    return this.claims.filter((claim) => steps.some(({ memory }) => memory === claim.memory));
  }

  private get asStarted() {
    const { item } = this.item.start;
    return item.data === this.item.data ? this.asReached : namedAt(item, this.start.stream, this.start.index);
  }

  private get asReached() {
    return namedAt(this.item, this.stream, indexAfter(this.stream, this.passed));
  }

  get view() {
    const by = this.step?.index >= 0 ? this.step.name : this.rejecterName;
    return { id: this.id, by, event: this.asStarted.data, reached: this.asReached.data };
  }

  private note(effect: string | false) {
    this.stream.world.note(effect);
  }

  /** Of two copies that are rejected before they reach a `deduplicate`, the later one waits. */
  enlist() {
    for (const { memory, id, isAhead, exactly } of this.liveClaims) {
      const isAlike = (other) =>
        other.claims.some(
          (claim) => claim.memory === memory && claim.isAhead && isDeepStrictEqual(claim.exactly, exactly)
        ) &&
        other.places.length === this.places.length &&
        other.places.every((place) => this.places.includes(place));
      (isAhead ? memory.waitingWith(id).filter(isAlike) : []).forEach((other) => other.settle(memory));
      memory.keepOpen(id);
    }
    this.append();
  }

  private append() {
    this.id = ++this.stream.lastRejectedId;
    this.stream.waiting.push(this);
  }

  private leave() {
    this.stream.waiting = this.stream.waiting.filter((other) => other !== this);
  }

  private uncount() {
    this.step?.uncount('rejected');
    this.stream.rejectedByStream -= this.step ? 0 : 1;
  }

  private countAsCopy() {
    if (this.step) {
      this.step.counts.in += 1;
      this.step.counts.duplicate += 1;
    }
  }

  private free(claims) {
    claims.forEach(({ memory, id, isAhead }) => memory.keepOpen(id, isAhead ? undefined : this));
  }

  dismiss() {
    this.leave();
    this.free(this.liveClaims);
    this.note('an event is dismissed');
  }

  /** A later copy, which this `deduplicate` has seen, takes its place. */
  settle(memory) {
    if (this.isChosen) {
      this.overtaken.push(...this.claims.filter((claim) => claim.memory === memory));
      this.claims = this.claims.filter((claim) => claim.memory !== memory);
      return;
    }
    this.leave();
    this.uncount();
    this.countAsCopy();
    this.free(this.liveClaims.filter((claim) => claim.memory !== memory));
    this.note('a retry settles a waiting event');
  }

  /** The next revision of its result takes its place. */
  giveWay() {
    if (this.stream.waiting.includes(this) && !this.stream.isRemoved) {
      this.leave();
      this.uncount();
      this.countAsCopy();
      this.free(this.liveClaims);
      this.note('a revision settles a rejected one');
    }
  }

  /** A map or lookup ahead would set a field that has been changed already. */
  private get mightBeMappedTwice() {
    const { stream, item } = this;
    const below = stream.world.streams.filter((other) => liesIn(other.source, [stream]));
    const ahead = [...stream.steps.slice(indexAfter(stream, this.passed)), ...below.flatMap(({ steps }) => steps)];
    return ahead.some(({ sets }) => sets && (item.data[sets] ?? null) !== (item.start.item.data[sets] ?? null));
  }

  resend(mended, fromStart = false) {
    this.leave();
    Object.assign(this, { isChosen: false, isAfresh: fromStart });
    if (this.places.every(({ isRemoved }) => isRemoved)) {
      return this.append();
    }
    // It cannot go through an aggregator that has been put above, since the other branches have counted it.
    const isCutOff = this.above.some(({ makesResults }) => makesResults);
    const isRearranged = this.way.some((step) => !this.passed.includes(step));
    this.note(!mended && this.step?.index >= 0 && this.step.name !== this.rejecterName && 'a re-send follows a rename');
    if (mended || (!isCutOff && (fromStart || isRearranged || this.mightBeMappedTwice))) {
      this.restart(mended, isCutOff ? { stream: this.stream, index: 0 } : this.start);
    } else {
      this.resume();
    }
  }

  /** Of two with one id that are re-sent together, the second is a copy, unless it meets the `deduplicate` again. */
  private dropsOutAsCopy(repeated = []) {
    const isCopy = this.overtaken.some(
      ({ memory, isAhead }) => !isAhead && repeated.every((step) => step.memory !== memory)
    );
    if (isCopy) {
      this.countAsCopy();
      this.free(this.liveClaims);
    }
    return isCopy;
  }

  private resume() {
    const { stream } = this;
    this.uncount();
    if (this.dropsOutAsCopy()) {
      return;
    }
    for (const { memory, id, isAhead } of this.liveClaims) {
      isAhead ? memory.keepOpen(id) : memory.see(id);
    }
    this.note('a re-sent event resumes');
    this.go(stream, indexAfter(stream, this.passed), this.asReached);
  }

  private restart(mended, { stream: top, index }) {
    const listed = namedAt(this.item.start.item, top, index);
    const data = mended ?? listed.data;
    const time = mended && this.typedTime(top, index, listed.data, mended);
    if (Number.isNaN(time)) {
      return this.append();
    }
    const repeated = this.way.filter((step) => this.passed.includes(step) && liesIn(step.stream, [top]));
    this.uncount();
    repeated.forEach((step) => step.uncount('passed'));
    this.stream.line.slice(top.line.length).forEach((branch) => (branch.received -= 1));
    if (this.dropsOutAsCopy(repeated)) {
      return;
    }

    const claims = [];
    for (const [place, claim] of this.liveClaims.entries()) {
      const { memory, id, isAhead } = claim;
      const typedId = memory.retyped(id, listed.data, data, time);
      if (isAhead || repeated.some((step) => step.memory === memory)) {
        this.free([claim]);
        this.note(!isAhead && typedId !== id && 'a mend changes the id');
      } else if (typedId === id) {
        memory.see(id);
        claims.push(claim);
      } else {
        // It does not go through the window again, but the `deduplicate` before that hears of its new id.
        this.free([claim]);
        claims.push({ memory, id: typedId });
        if (!memory.admit(typedId, { only: this.places })) {
          this.free(this.liveClaims.slice(place + 1));
          return this.countAsCopy();
        }
      }
    }
    this.note(mended ? 'an event is mended' : 'a re-sent event starts again');
    this.note(Boolean(mended) && top !== this.stream && 'an event is mended in a branch');
    this.note(
      (time !== undefined || (top.timeField && mended?.t && mended.t !== listed.data.t)) && 'a mend changes the time'
    );
    const item = {
      ...listed,
      data,
      claims,
      time: time ?? listed.time ?? this.item.time,
      lateFrom: time === undefined ? listed.lateFrom : undefined,
      part: isDeepStrictEqual(data, listed.data) && listed.part,
    };
    const behind = top === this.start.stream ? this.item.start.behind : [];
    this.go(top, index, { ...item, start: { stream: top, behind, item } });
  }

  /** The stream's time field is read when the first function with a memory needs it. */
  private isTimeAhead(stream, index: number) {
    return stream.timeField !== undefined && !stream.steps.slice(0, index).some(({ isStateful }) => isStateful);
  }

  /** Undefined if it is the same, or will be read anyway. */
  private typedTime(stream, index: number, listed, mended) {
    const before = [...stream.line.slice(0, -1).flatMap(({ steps }) => steps), ...stream.steps.slice(0, index)];
    const isResult = before.some(({ makesResults }) => makesResults);
    const [was, typed] = [listed, mended].map((data) =>
      Date.parse(isResult ? data.meta?.start : data[stream.line[0].timeField])
    );
    return this.isTimeAhead(stream, index) || Object.is(was, typed) ? undefined : typed;
  }

  private go(stream, index: number, item) {
    const timing = this.isTimeAhead(stream, index) && { time: undefined, lateFrom: undefined };
    const setOut = (revision) => {
      if (revision) {
        stream.bind(this.item, index);
      }
      stream.pass(index, { ...item, ...timing, revision, only: this.places, request: undefined });
    };
    // Only its aggregate knows what has become of a result that may be revised.
    const aggregate = this.item.revision && this.item.whole.aggregate;
    if (aggregate?.isRevised && this.stream.line.some(({ steps }) => steps.includes(aggregate.step))) {
      const { item: recalled, stream: listedIn, isAfresh } = this;
      aggregate.revisions.recall({
        item: recalled,
        stream: listedIn,
        isAfresh,
        resume: setOut,
        drop: () => this.countAsCopy(),
      });
    } else {
      setOut(undefined);
    }
  }
}
