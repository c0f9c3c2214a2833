import { keyOf, lacksAll, lengthMs } from './measures';
import { countsIn, liesIn, placesOf } from './places';

/** What a `deduplicate` remembers. It lets an id count once in each place after it. */
export class SeenIds {
  /** When each id last came. */
  private readonly seen = new Map<string, number>();
  /** Where an id has not counted, though no event waits there any more. */
  private gaps = [];
  /** Where an id has gone that was first seen on its way to some places alone. */
  private visits = [];

  constructor(private readonly step) {}

  private get world() {
    return this.step.world;
  }

  private isLive(atMs: number, within = this.step.settings.within) {
    return this.world.steadyMs < atMs + lengthMs(within);
  }

  idOf(data) {
    const { by } = this.step.settings;
    return lacksAll(by, data) ? undefined : keyOf(by, data);
  }

  /** How many ids it would remember with this `within`. */
  count(within = this.step.settings.within) {
    return [...this.seen.values()].filter((atMs) => this.isLive(atMs) && this.isLive(atMs, within)).length;
  }

  /** Returns whether it was known. */
  see(id: string) {
    const wasSeen = this.isLive(this.seen.get(id) ?? -Infinity);
    this.seen.set(id, this.world.steadyMs);
    return wasSeen;
  }

  forgetOld() {
    for (const [id, atMs] of this.seen) {
      if (!this.isLive(atMs)) {
        this.seen.delete(id);
        this.closeGaps(id);
      }
    }
    this.visits = this.visits.filter(({ atMs }) => this.isLive(atMs));
  }

  private closeGaps(id: string) {
    if (this.waitingWith(id).length === 0) {
      this.gaps = this.gaps.filter((gap) => gap.id !== id);
    }
  }

  /** An event with this id has left a list of rejected events, or entered one. `uncounted`: for good. */
  keepOpen(id: string, uncounted = undefined) {
    this.gaps.push(...(uncounted ? [{ id, places: uncounted.places, stream: uncounted.stream }] : []));
    if (this.gapsOf(id).length > 0) {
      this.see(id);
    }
  }

  private gapsOf(id: string) {
    return this.gaps.filter((gap) => gap.id === id && !gap.stream.isRemoved);
  }

  waitingWith(id: string) {
    const waiting = this.world.streams.flatMap((stream) => stream.waiting);
    return waiting.filter(({ claims }) => claims.some((claim) => claim.memory === this && claim.id === id));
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
    const earlier = this.visits.filter((visit) => visit.id === id && this.isLive(visit.atMs));
    if (wasSeen && earlier.length === 0) {
      return [];
    }
    this.visits.push(...places.map((place) => ({ id, place, atMs: this.world.steadyMs })));
    return places.filter((place) => earlier.every((visit) => visit.place !== place));
  }
}
