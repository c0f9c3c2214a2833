import { keyOf } from './measures';
import { withdrawUnreached } from './sinks';
import { Whole } from './whole';

/** The first few that came in one backfill, or in none, and of which no two are about one result. */
function takeRun(queue, subjectOf = (entry) => entry) {
  const end = queue.findIndex(
    (entry, index) =>
      entry.backfill !== queue[0].backfill || queue.slice(0, index).some((each) => subjectOf(each) === subjectOf(entry))
  );
  return queue.splice(0, end < 0 ? queue.length : end);
}

/** What an aggregate has released, and the work on that which waits for the end of a command or of a slice. */
export class Revisions {
  private readonly wholes: Whole[] = [];
  private readonly late = [];
  private readonly returned = [];
  private readonly replacing = [];
  private readonly recalls = [];

  constructor(private readonly aggregate) {}

  private get world() {
    return this.aggregate.world;
  }

  private get step() {
    return this.aggregate.step;
  }

  get isSettled() {
    return [this.late, this.returned, this.replacing, this.recalls].flat().length === 0;
  }

  private enqueue(queue, entry) {
    queue.push({ ...entry, backfill: this.world.backfill });
  }

  release(session, reason: string) {
    if (this.world.isDeferred(this.step, session)) {
      this.enqueue(this.late, { session, reason });
    } else {
      this.merge([{ session, reason }]);
    }
  }

  /** A deleted session has been brought back. */
  bringBack(session) {
    if (this.step.upstream.isRevisable) {
      this.enqueue(this.returned, { events: [...session.events] });
    }
  }

  replace(item) {
    this.enqueue(this.replacing, { item });
  }

  /** A revision that was rejected is being re-sent. */
  recall(recall) {
    this.enqueue(this.recalls, recall);
  }

  settle() {
    const { late, returned, replacing, recalls } = this;
    const work = (run, deal) => this.world.during(run[0].backfill, () => deal.call(this, run));
    while (!this.isSettled) {
      if (late.length > 0) {
        work(takeRun(late), this.mergeLate);
      } else if (returned.length > 0) {
        work(takeRun(returned), this.dropDeparted);
      } else if (replacing.length > 0) {
        work(
          takeRun(replacing, ({ item }) => item.whole),
          this.exchange
        );
      } else {
        work(takeRun(recalls), this.resume);
      }
    }
  }

  private begin(session) {
    this.wholes.push(new Whole(this.aggregate, session));
    return this.wholes.at(-1);
  }

  private publish(drafts) {
    const items = drafts.flatMap(([whole, events, marks]) => whole.revise(events, marks) ?? []);
    items.forEach(({ revision }) => this.world.note(revision.number > 1 && 'a result is revised'));
    items.filter(({ data }) => data).forEach((item) => this.step.emit(item));
    withdrawUnreached(this.step, items);
  }

  private mergeLate(run) {
    this.merge(run);
    this.step.endBatchDownstream();
  }

  /** Sessions of one result that leave together are one revision, under the id of the first. */
  private merge(run) {
    const drafts = new Map();
    for (const { session, reason } of run) {
      const period = String(this.aggregate.boundsOf(session));
      const own = (this.aggregate.closesByPeriod ? this.wholes : []).filter(
        (each) => each.takesLateEvents && each.group === session.key && String(each.period) === period
      );
      const whole = own.find(({ events }) => events.length > 0) ?? own[0] ?? this.begin(session);
      const [, events, marks] = drafts.get(whole) ?? [whole, whole.currentEvents, { ...session, reason }];
      drafts.set(whole, [whole, [...events, ...session.events], marks]);
    }
    this.publish([...drafts.values()]);
  }

  private holderOf(isWanted) {
    return [...this.aggregate.sessions, ...this.wholes].find(({ events }) => events.some(isWanted));
  }

  /** Each holder gets its new events: a session quietly, and a whole as its next revision. */
  private put(changes) {
    const drafts = [];
    for (const [holder, events] of changes) {
      if (holder instanceof Whole) {
        this.step.counts.released -= holder.events.length - events.length;
        drafts.push([holder, events, { id: ++this.aggregate.lastId, reason: 'revision' }]);
      } else {
        this.aggregate.rewrite(holder, events);
      }
      this.world.note(`a revision changes ${holder instanceof Whole ? 'a later result' : 'an open session'}`);
    }
    this.publish(drafts);
  }

  /** Notes in `changes` that an input goes, perhaps for another. A value that has missed an event stays null. */
  private swap(changes, holder, isGone, successorOf = (_event) => []) {
    const events = changes.get(holder) ?? holder.currentEvents ?? holder.events;
    const countsFor = events[0]?.countsFor.filter((uid) => events.every((each) => each.countsFor.includes(uid)));
    const next = events.flatMap((event) => (isGone(event) ? successorOf(event) : event));
    // Inputs from before an edit made them revisable were not kept, so what needs them all may turn null.
    const isUnsure = events.some(({ input }) => !input);
    this.step.counts.replaced += events.filter(isGone).length;
    changes.set(
      holder,
      next.map((event) => ({ ...event, countsFor, isUnsure }))
    );
  }

  private exchange(run) {
    const [changes, fresh] = [new Map(), []];
    for (const { item } of run) {
      const { whole, data, time } = item;
      const isEarlier = (event) => event.input?.whole === whole && !event.input.hasLeft;
      const holder = this.holderOf(isEarlier);
      const stays = holder && !data.meta.withdrawn && this.mayStay(item, holder, holder.events.find(isEarlier));
      if (holder) {
        this.swap(changes, holder, isEarlier, (event) => (stays ? [{ ...event, data, time, order: time }] : []));
      }
      // It has left a session that is in the trash, and which may yet come back.
      this.aggregate.inputs.forEach((input) => (input.hasLeft ||= !holder && input.whole === whole));
      fresh.push(...(stays || data.meta.withdrawn ? [] : [item]));
    }
    this.put(changes);
    fresh.forEach((item) => this.aggregate.take({ ...item, replaces: false }));
    this.aggregate.endBatch();
    this.step.endBatchDownstream();
  }

  private mayStay({ data, time }, holder, earlier) {
    const { aggregate } = this;
    const isWhole = holder instanceof Whole;
    const group = isWhole ? holder.group : holder.key;
    const period = isWhole ? holder.period : aggregate.periodMs !== Infinity && aggregate.boundsOf(holder);
    const isInTime = period ? period[0] <= time && time < period[1] : time === earlier.time;
    return isInTime && keyOf(Object.keys(JSON.parse(group)), data) === group;
  }

  private dropDeparted(run) {
    const changes = new Map();
    for (const { input } of run.flatMap(({ events }) => events).filter(({ input }) => input?.hasLeft)) {
      const isGone = (event) => event.input === input;
      this.swap(changes, this.holderOf(isGone), isGone);
    }
    this.put(changes);
  }

  private resume(run) {
    for (const { item, stream, isAfresh, resume, drop } of run) {
      const { whole, revision } = item;
      if (whole.revision > revision.number) {
        drop();
      } else {
        this.world.note('a rejected revision is re-sent');
        const setOut = () => resume({ number: revision.number, reached: new Set(), isResent: true });
        void (isAfresh ? whole.unpinned(stream, setOut) : setOut());
      }
    }
    this.step.endBatchDownstream();
  }
}
