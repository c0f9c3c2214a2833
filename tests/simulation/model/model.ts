import { isDeepStrictEqual } from 'node:util';

import { Plan } from './plan';
import { Stream } from './stream';
import { Topology } from './topology';

const DAY_MS = 86_400_000;

/**
 * What the manual says that an engine does, done in the plainest way and with none of the engine's code. A command
 * returns what the engine must answer, if that is more than 200. What the clock and jobs do happens in `round`.
 */
export class Model {
  nowMs = 0;
  /** It follows no jump of the wall clock. Ids, deletions and backfills expire by it. */
  steadyMs = 0;
  table;
  isPaused = false;
  /** The backfill that what happens just now belongs to. */
  backfill: string | undefined;
  /** When each was last heard from. */
  readonly backfills = new Map<string, number>();
  streams: Stream[] = [];
  topologies: Topology[] = [];
  private revision = 0;
  private readonly deletions = [];
  private readonly answersByKey = new Map();
  private readonly jobs = [];

  constructor(
    private readonly onEffect: (effect: string) => void = () => undefined,
    readonly isDeferred: (step, session) => boolean = () => false
  ) {}

  /** Tells of something that has happened, for a test that the commands are not idle. */
  note(effect: string | false | undefined) {
    if (effect) {
      this.onEffect(effect);
    }
  }

  setClocks(nowMs: number, steadyMs: number) {
    this.note(this.revision > 0 && nowMs - steadyMs !== this.nowMs - this.steadyMs && 'the wall clock jumps');
    Object.assign(this, { nowMs, steadyMs });
  }

  get steps() {
    return this.streams.flatMap(({ steps }) => steps);
  }

  get aggregators() {
    return this.steps.filter(({ holder }) => holder);
  }

  /** Parts that keep their `uid` keep their state. */
  private build({ streams, topologies }) {
    const earlier = [...this.streams, ...this.topologies];
    const find = (uid: number, parts = earlier) => parts.find((part) => part.uid === uid);
    this.streams = [];
    for (const each of streams) {
      const stream = find(each.uid) ?? new Stream(this, each.uid, each.time?.field);
      this.streams.push(stream.define(each, find(each.from, this.streams)));
    }
    this.topologies = topologies.map((each) =>
      (find(each.uid) ?? new Topology(this, each.uid)).define(each, find(each.stream, this.streams))
    );
    return this;
  }

  /** False for an edit that gives partial results, or after which the manual does not say which result a leaf holds. */
  canForesee({ draft }) {
    if (draft && new Plan(this, new Model().build(draft)).makesPartials) {
      return false;
    }
    const isBlocked = () => new Plan(this, new Model().build(draft)).lists.blockedBy.length > 0;
    return this.topologies.every((topology) => {
      const key = draft?.topologies.find(({ uid }) => uid === topology.uid)?.levels[0].key ?? topology.key;
      return String(key.toSorted()) === String(topology.key.toSorted()) || !(topology.hasTieUnder(key) || isBlocked());
    });
  }

  define({ type, draft, rows, dryRun, allowLoss, flush }) {
    const { lists, misfits } = new Plan(this, new Model().build(draft));
    const isNewTable = rows && JSON.stringify(rows) !== JSON.stringify(this.table);
    const tables = isNewTable
      ? [{ name: 'plans', rows: rows.length, replaces: this.table?.length ?? 0, warnings: [] }]
      : [];
    const plan = { ...lists, tables };
    const [isBlocked, loses] = [plan.blockedBy.length > 0 && !flush, plan.loses.length > 0 && !allowLoss];
    if (dryRun) {
      this.note('a dry run');
      return { plan };
    }
    if (isBlocked || loses) {
      this.note(isBlocked ? 'a blocked edit is refused' : 'a lossy edit is refused');
      return { status: 409, plan };
    }
    for (const step of plan.blockedBy.length > 0 ? misfits : []) {
      [...step.holder.sessions].forEach((session) => step.holder.release(session, 'operator'));
      step.endBatchDownstream();
      this.settle();
      this.note('an edit flushes');
    }
    this.build(draft).aggregators.forEach(({ holder }) => holder.edited());
    this.table = rows ?? this.table;
    this.revision += 1;
    plan.renames.forEach(({ kind }) => this.note(plan.keeps.length > 0 && `a ${kind} is renamed`));
    plan.loses.forEach(({ what }) => this.note(`an edit loses ${what}`));
    this.note(rows && 'a table changes with the definition');
    this.note(type === 'rollback' && 'a rollback');
    return { plan };
  }

  rollback(command) {
    return this.define(command);
  }

  pause() {
    this.isPaused = true;
  }

  resume() {
    this.isPaused = false;
  }

  upload({ rows }) {
    this.table = rows;
  }

  send({ events, key, backfill }) {
    if (this.answersByKey.has(key)) {
      return this.answersByKey.get(key);
    }
    if (this.isPaused) {
      this.note('a paused stream refuses');
      return { status: 503 };
    }
    const [main] = this.streams;
    const request = { rejected: new Set(), duplicates: new Set() };
    main.received += events.length;
    this.during(backfill, () => {
      events.forEach((data, index) =>
        main.setOut({ data, time: main.timeField ? undefined : this.nowMs, request, index })
      );
      main.endBatch();
    });
    this.settle();
    if (backfill) {
      this.backfills.set(backfill, this.steadyMs);
    }
    const duplicates = [...request.duplicates].filter((index) => !request.rejected.has(index));
    return this.answersByKey.set(key, { rejected: request.rejected.size, duplicates: duplicates.length }).get(key);
  }

  private chosen({ stream: name, id }) {
    const stream = this.streams.find((each) => each.name === name);
    return stream.waiting.filter((each) => id === undefined || each.id === id);
  }

  resend(command) {
    const events = this.chosen(command);
    events.forEach((event) => (event.isChosen = true));
    events.forEach((event) => event.resend(command.mended, command.fromStart));
    this.streams[0].endBatch();
    this.settle();
  }

  dismiss(command) {
    this.chosen(command).forEach((event) => event.dismiss());
  }

  /** It covers the sessions that are open now. */
  act({ action, targets, timeoutAtMs, label }) {
    const chosen = this.aggregators.flatMap((step) => {
      const target = targets.find(({ stream, function: name }) => stream === step.stream.name && name === step.name);
      return target ? { step, target, lastId: step.holder.lastId } : [];
    });
    const actOn = ({ step, target, lastId }) => {
      const { holder } = step;
      const sessions = holder.sessions.filter(
        ({ id, key }) =>
          id <= lastId &&
          (target.ids?.includes(String(id)) ?? true) &&
          (!target.group || target.group.k === JSON.parse(key).k)
      );
      const actions = {
        timeout: (session) => (session.pin = timeoutAtMs),
        flush: (session) => holder.release(session, 'operator'),
        delete: (session) => holder.close(session, 'deleted'),
      };
      sessions.forEach(actions[action]);
      step.endBatchDownstream();
      if (action === 'delete') {
        this.deletions.push({ label, step, shape: holder.shape, sessions, atMs: this.steadyMs });
      }
    };
    this.jobs.push({ parts: chosen.map((each) => () => actOn(each)) });
  }

  undo({ label }) {
    const { step, shape, sessions, atMs } = this.deletions.find((each) => each.label === label);
    const fits = this.steps.includes(step) && isDeepStrictEqual(step.holder.shape, shape);
    if (sessions.length === 0 || this.steadyMs >= atMs + DAY_MS || !fits) {
      return { status: 409 };
    }
    sessions.splice(0).forEach((session) => step.holder.bringBack(session));
    step.endBatchDownstream();
    this.settle();
  }

  endBackfill({ backfill }) {
    this.letGo(backfill, true);
  }

  restart() {
    this.aggregators.forEach(({ holder }) => holder.restarted());
  }

  /** A rollback keeps the restart hold, but works out anew what follows from the open sessions, as an edit does. */
  readAgain() {
    this.aggregators.forEach(({ holder }) => holder.edited());
  }

  /** One commit of the engine's own work: all that is due, and then a slice of one job. Returns whether there was any. */
  round() {
    const due = this.aggregators.filter(({ holder }) => holder.due.length > 0);
    for (const step of due) {
      step.holder.due.forEach((session) => step.holder.expire(session));
      step.endBatchDownstream();
    }
    this.steps.forEach(({ memory }) => memory?.forgetOld());
    for (const [backfill, heardMs] of [...this.backfills].sort()) {
      if (heardMs + DAY_MS <= this.steadyMs) {
        this.letGo(backfill, false);
      }
    }
    const [job] = this.jobs;
    if (job) {
      this.work(job);
    }
    this.settle();
    this.aggregators.forEach(({ holder }) => holder.correctHold());
    return due.length > 0 || job !== undefined;
  }

  /** A job has a part for each aggregator. A slice ends early when revisions wait, which the next one must get first. */
  private work({ parts, end }) {
    do {
      parts.shift()?.();
    } while (parts.length > 0 && this.aggregators.every(({ holder }) => holder.revisions?.isSettled ?? true));
    if (parts.length === 0) {
      this.jobs.shift();
      end?.();
    }
  }

  private settle() {
    this.aggregators.forEach(({ holder }) => holder.revisions?.settle());
  }

  private letGo(backfill: string, releasesThePast: boolean) {
    const letGoIn = (step) => {
      const { holder } = step;
      const held = holder.sessions.filter((session) => session.backfill === backfill);
      for (const session of held.sort((one, other) => holder.endOf(one) - holder.endOf(other) || one.id - other.id)) {
        if (releasesThePast && session.pin === null && holder.endOf(session) <= this.nowMs) {
          holder.release(session, 'end');
        }
        session.backfill = undefined;
      }
      step.endBatchDownstream();
    };
    this.backfills.set(backfill, Infinity);
    this.jobs.push({
      parts: this.aggregators.map(
        (step) => () => this.during(releasesThePast ? backfill : undefined, () => letGoIn(step))
      ),
      end: () => this.backfills.delete(backfill),
    });
  }

  during(backfill: string | undefined, work: () => void) {
    this.backfill = backfill;
    work();
    this.backfill = undefined;
  }

  /** Reading a topology gives its vacant leaves the results that are left. */
  refill() {
    this.topologies.forEach((topology) => topology.refill());
  }

  /** In the form of `Observer.snapshot`. */
  snapshot() {
    const [streams, topologies] = [this.streams, this.topologies].map((parts) => parts.map((part) => part.snapshot()));
    return { revision: this.revision, streams, topologies };
  }
}
