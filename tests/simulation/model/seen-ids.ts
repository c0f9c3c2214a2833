import { keyOf, lacksAll, lengthMs } from './measures';
import { countsIn, liesIn, placesOf } from './places';

const nameOf = (id: string) => JSON.parse(id)[0];

/** What a `deduplicate` remembers. It lets an id count once in each place after it. */
export class SeenIds {
  /** When each id last came, and with which event times. Also for each place, if it was first seen on its way to some alone. */
  private readonly seen = new Map();
  /** Where an id has not counted, though no event waits there any more. */
  private gaps = [];
  /** Each is known by its index. */
  private readonly visited = [];

  constructor(private readonly step) {}

  private get world() {
    return this.step.world;
  }

  /** On event time, an id is remembered for the longest wait too. */
  lifeMs() {
    return lengthMs(this.step.settings.within) + (this.step.upstream.onEventTime ? 3_600_000 : 0);
  }

  private isLive(atMs: number, lifeMs = this.lifeMs()) {
    return this.world.steadyMs < atMs + lifeMs;
  }

  /** An event's id, with its time if that counts. */
  idOf(data, time = undefined) {
    const { by } = this.step.settings;
    const hasTime = this.step.upstream.onEventTime && Number.isFinite(time);
    return lacksAll(by, data) ? undefined : JSON.stringify([keyOf(by, data), hasTime ? time : null]);
  }

  /** The id of a mended event, which keeps its own unless the list showed that. */
  retyped(id: string, listed, mended, time) {
    const [[name, own], [shown], [typed]] = [id, this.idOf(listed) ?? '[]', this.idOf(mended) ?? '[]'].map((each) =>
      JSON.parse(each)
    );
    return JSON.stringify([
      shown === name ? (typed ?? name) : name,
      (this.step.upstream.onEventTime ? time : null) ?? own,
    ]);
  }

  private timeOf(id: string) {
    return this.step.upstream.onEventTime ? JSON.parse(id)[1] : null;
  }

  private areNear(one: string, other: string) {
    const times = [one, other].map((id) => this.timeOf(id));
    return (
      nameOf(one) === nameOf(other) &&
      (times.includes(null) || Math.abs(times[0] - times[1]) < lengthMs(this.step.settings.within))
    );
  }

  /** How many ids it would remember with this life. */
  count(lifeMs = this.lifeMs()) {
    const live = [...this.seen].filter(([, { atMs }]) => this.isLive(atMs) && this.isLive(atMs, lifeMs));
    return live.filter(([name]) => !name.includes(' in ')).length;
  }

  /** The most of these times that are all `within` apart. */
  private mostApart(times: number[]) {
    const withinMs = lengthMs(this.step.settings.within);
    let last = -Infinity;
    return times.toSorted((a, b) => a - b).filter((time) => time - last >= withinMs && ((last = time), true)).length;
  }

  /** What is remembered of an id with no time, or with times. */
  private recall(kind: string, name: string) {
    const known = this.seen.get(`${kind} ${name}`);
    return known && this.isLive(known.atMs) ? known : undefined;
  }

  /** Returns whether it is a copy: anywhere, or on its way to a place. */
  see(id: string, place = '') {
    const [name, time, atMs] = [nameOf(id) + place, this.timeOf(id), this.world.steadyMs];
    const [untimed, timed] = [this.recall('untimed', name), this.recall('timed', name)];
    if (time === null) {
      this.seen.set(`untimed ${name}`, { atMs });
      return Boolean(untimed ?? timed);
    }
    const times = timed?.times ?? [];
    this.seen.set(`timed ${name}`, { atMs, times: [...times, time] });
    return (
      this.mostApart([...times, time]) === this.mostApart(times) ||
      Boolean(untimed && this.isLive(untimed.atMs, lengthMs(this.step.settings.within)))
    );
  }

  private remembers(id: string, place = '') {
    const [name] = JSON.parse(id);
    const times = this.recall('timed', name + place)?.times ?? [];
    return this.recall('untimed', name + place) || times.some((time) => this.areNear(id, JSON.stringify([name, time])));
  }

  forgetOld() {
    const old = [...this.seen].filter(([, { atMs }]) => !this.isLive(atMs));
    old.forEach(([name]) => this.seen.delete(name));
    const isGone = ({ id }) => old.some(([name]) => name.endsWith(`timed ${nameOf(id)}`)) && !this.remembers(id);
    this.gaps = this.gaps.filter((gap) => !isGone(gap) || this.waitingWith(gap.id).length > 0);
  }

  private closeGaps(id: string) {
    if (this.waitingWith(id).length === 0) {
      this.gaps = this.gaps.filter((gap) => !this.areNear(gap.id, id));
    }
  }

  /** An event with this id has left a list of rejected events, or entered one. `uncounted`: for good. */
  keepOpen(id: string, uncounted = undefined) {
    this.gaps.push(...(uncounted ? [{ id, places: uncounted.places, stream: uncounted.stream }] : []));
    this.gapsOf(id).forEach((gap) => this.see(gap.id));
  }

  private gapsOf(id: string) {
    return this.gaps.filter((gap) => this.areNear(gap.id, id) && !gap.stream.isRemoved);
  }

  waitingWith(id: string) {
    const waiting = this.world.streams.flatMap((stream) => stream.waiting);
    return waiting.filter(({ claims }) => claims.some((claim) => claim.memory === this && this.areNear(claim.id, id)));
  }

  /** Returns whether the item has yet to count anywhere, and if so tells it where. */
  admit(id: string, item) {
    const wasSeen = this.see(id);
    if (!wasSeen) {
      this.closeGaps(id);
    }
    const { stream } = this.step;
    const heading = placesOf(item, stream);
    const isOnTheWay = ({ places }) => {
      const left = places.filter(({ isRemoved }) => !isRemoved);
      return left.length > 0 && left.every((place) => liesIn(place, heading));
    };
    const surrounds = ({ places }) => heading.every((place) => liesIn(place, places));
    const hasPassed = ({ claims }) => claims.some(({ memory, isAhead }) => memory === this && !isAhead);

    const replaced = this.waitingWith(id).filter(isOnTheWay);
    const filled = this.gapsOf(id).filter((gap) => isOnTheWay(gap) || surrounds(gap));
    const owed = [...replaced.filter(hasPassed), ...filled].flatMap((each) =>
      isOnTheWay(each) ? each.places : heading
    );
    this.gaps = this.gaps.filter((gap) => !filled.includes(gap));
    replaced.forEach((rejected) => rejected.settle(this));

    if (owed.length > 0) {
      this.world.note(owed.includes(stream) ? 'a retry counts' : 'a retry goes to some places alone');
      this.world.note(filled.length > 0 && 'an id is free again');
      item.only = owed;
    } else if (
      [...this.waitingWith(id).filter(hasPassed), ...this.gapsOf(id)].some(
        (each) => surrounds(each) || countsIn(item, stream)
      )
    ) {
      return false;
    } else if (countsIn(item, stream)) {
      item.only = wasSeen ? [] : [stream];
    } else {
      item.only = this.visit(id, heading, wasSeen);
    }
    item.claims = [...(item.claims ?? []), { memory: this, id }];
    return item.only.length > 0;
  }

  /** An id that was typed into one branch's copy of an event can be typed into another's too. */
  private visit(id: string, places, wasSeen: boolean) {
    if (wasSeen && !this.remembers(id, ' in any')) {
      return [];
    }
    this.see(id, ' in any');
    this.visited.push(...places.filter((place) => !this.visited.includes(place)));
    return places.filter((place) => !this.see(id, ` in ${this.visited.indexOf(place)}`));
  }
}
