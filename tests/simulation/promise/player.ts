import { setImmediate as nextTurn } from 'node:timers/promises';

import { MINUTE_MS } from '../../../engine/model/duration';
import type { FaultyStore } from '../faulty-store';

import { Audit, makerOf } from './audit';
import { Engine } from './engine';
import { eventsFor, expectedOf, inputsOf } from './expected';
import { ensure } from './finding';
import { Receivers } from './receivers';
import { isSelected, whereOf } from './selection';

/** These may begin while earlier steps are under way, since the right answer is the same in any order. */
const ORDER_FREE = ['send', 'flush', 'pass', 'endBackfill', 'restart', 'resend'];

/** Plays a scenario on an engine, and keeps nothing for itself but the events that should count. */
export class Player {
  protected readonly engine: Engine;
  private readonly receivers = new Receivers();
  protected readonly audit: Audit;
  private readonly events = [];
  private readonly retracted = new Set();
  private readonly backfills = new Set();
  private readonly tables = {};
  private readonly underWay = [];
  protected definition;
  protected isCorrected = false;
  /** The definition or a table has changed since everything was last recomputed. */
  private isStale = false;

  constructor(
    private readonly scenario,
    store: FaultyStore,
    private readonly sandbox,
    protected readonly note: (effect: string | false) => void
  ) {
    store.empty();
    this.engine = new Engine(store, scenario, sandbox);
    this.audit = new Audit(this.engine, this.receivers, note);
  }

  /** Throws a Finding if the engine breaks the promise. */
  async play() {
    const { definition, tables, steps } = this.scenario;
    try {
      await this.engine.restart();
      await this.save(definition);
      for (const [table, rows] of Object.entries(tables)) {
        await this.upload({ table, rows });
      }
      this.isStale = false;
      for (const step of steps) {
        await this.take(step);
      }
      await this.finishSteps();
    } finally {
      await this.engine.stop();
      await Promise.allSettled(this.underWay);
      this.receivers.dispose();
    }
  }

  private async take({ type, fault, turns, ...step }) {
    if (!ORDER_FREE.includes(type)) {
      await this.finishSteps();
    }
    let commits = 0;
    this.engine.store.faultOf = () => {
      this.note(commits === fault?.commit && `a commit fails in ${type}`);
      return commits++ === fault?.commit ? fault.when : undefined;
    };
    const work = this[type](step);
    work.catch(() => undefined);
    this.underWay.push(work);
    if (turns === undefined) {
      await this.finishSteps();
    }
    for (let turn = 0; turn < turns; turn += 1) {
      await nextTurn();
    }
  }

  private async finishSteps() {
    await Promise.all(this.underWay);
    this.underWay.length = 0;
    await this.engine.settle();
    this.engine.checkLog();
  }

  async send({ events, backfill }) {
    this.events.push(...events);
    this.backfills.add(backfill);
    const query = backfill ? `?backfill=${backfill}` : '';
    for (const stream of inputsOf(this.definition)) {
      const [own, headers] = [eventsFor(stream, events), { 'idempotency-key': `${events[0].n}` }];
      await (own.length > 0 && this.engine.call('POST', `/streams/${stream}/events${query}`, own, headers));
    }
  }

  /** A retracted event is sent again, put right. Its id is free once the retraction is done. */
  async replace(step) {
    await this.send(step);
  }

  /** Returns whether there was a session to flush. */
  async flush({ only = undefined }) {
    const { items } = await this.engine.call('GET', '/aggregators');
    const open = items.filter((each) => each.sessions > 0 && each.function === (only ?? each.function));
    const targets = open.map(({ stream, function: name }) => ({ stream, function: name }));
    return open.length > 0 && this.engine.call('POST', '/sessions/flush', { targets });
  }

  async pass({ minutes }) {
    this.engine.clock.timeMs += minutes * MINUTE_MS;
    await this.engine.settle();
  }

  async endBackfill({ backfill }) {
    await this.engine.call('POST', `/backfills/${backfill}/end`);
  }

  async restart() {
    await this.engine.restart();
  }

  /** Whatever has been rejected is tried again as it is, which must count nothing twice. */
  async resend() {
    for (const { name } of this.definition.streams) {
      await this.engine.call('POST', `/streams/${name}/rejected/resend`, {});
    }
  }

  async retract({ selection }) {
    this.events.filter((event) => isSelected(event, selection)).forEach((event) => this.retracted.add(event));
    await this.correct('retract', { where: whereOf(selection), reason: 'a test' });
  }

  async restore({ selection }) {
    this.events.filter((event) => isSelected(event, selection)).forEach((event) => this.retracted.delete(event));
    await this.correct('restore', { where: whereOf(selection) });
  }

  async recompute({ from = undefined, to = undefined }) {
    this.isStale &&= Boolean(from ?? to);
    await this.correct('recompute', { from, to });
  }

  private async correct(kind: string, request) {
    this.isCorrected = true;
    for (const stream of inputsOf(this.definition)) {
      await this.correctIn(stream, kind, request);
    }
  }

  private async correctIn(stream: string, kind: string, request) {
    const { job } = await this.engine.call('POST', `/streams/${stream}/${kind}`, { ...request, apply: true });
    const ended = await this.engine.until(`a job to ${kind} ended`, async () => {
      const latest = await this.engine.call('GET', `/jobs/${job.id}`);
      return latest.endedAt !== null && latest;
    });
    // After an edit, a retraction may ask for a recomputation first.
    if (ended.state === 'failed' && kind !== 'recompute' && this.isStale && /Recompute/.test(ended.error)) {
      await this.recompute({});
      return this.correctIn(stream, kind, request);
    }
    ensure(ended.state === 'done', `A job to ${kind} did not succeed`, ended, ...this.engine.errors);
    this.note(ended.totals.leaves > 0 && `a leaf that no aggregate feeds is corrected by ${kind}`);
  }

  async edit({ kind, definition }) {
    const known = this.definition.topologies.map(({ name }) => name);
    await this.save(definition);
    this.isStale = true;
    for (const { name } of definition.topologies.filter((each) => !known.includes(each.name))) {
      await this.fill(name);
    }
    this.note(`an edit: ${kind}`);
  }

  private async fill(topology: string) {
    const path = `/topologies/${topology}/fill`;
    await this.engine.call('POST', path);
    await this.engine.until('a fill ended', async () => (await this.engine.call('GET', path)).state !== 'running');
    this.note('a topology is filled');
  }

  async rename({ definition }) {
    await this.save(definition);
  }

  private async save(definition) {
    const streams = definition.streams.map((stream) =>
      makerOf(definition, stream) ? { ...stream, outputs: Receivers.outputsOf(stream.name) } : stream
    );
    await this.engine.call('PUT', '?flush=true&allowLoss=true', { ...definition, streams });
    this.audit.define(definition);
    this.definition = definition;
  }

  async upload({ table, rows }) {
    await this.engine.call('PUT', `/tables/${table}`, rows);
    this.tables[table] = rows;
    this.isStale = true;
  }

  async check({ splitAt, byClock, releasesFirst, limit }) {
    const { engine, definition } = this;
    if (this.isStale) {
      await (releasesFirst && this.releaseAll(byClock));
      for (const range of splitAt ? [{ from: splitAt }, { to: splitAt }] : [{}]) {
        await this.recompute(range);
      }
      this.isStale = false;
    }
    await this.releaseAll(byClock);
    await this.deliver();
    await this.audit.compare(this.expected(), { limit, isCorrected: this.isCorrected });
    for (const { name } of definition.streams.filter(({ keepEvents }) => keepEvents)) {
      const { plan } = await engine.call('POST', `/streams/${name}/recompute`, {});
      // A window that was flushed before its end, and gave no result, gets its buffers back.
      const changes = plan.changes.filter(({ open, after }) => !open || after?.events === undefined);
      ensure(changes.length === 0, 'A recomputation would change what is right', ...changes);
      ensure(!plan.totals.leaves, 'A recomputation would change leaves that are right', ...plan.notes);
    }
  }

  /** All that the right answer depends on. */
  protected get inputs() {
    const { definition, tables, sandbox, engine } = this;
    const events = this.events.filter((event) => !this.retracted.has(event));
    return { definition, tables, events, sandbox, nowMs: engine.clock.timeMs };
  }

  protected expected() {
    return expectedOf(this.inputs);
  }

  /** Returns whether no session was left to release. */
  protected async isDrained() {
    return !(await this.flush({}));
  }

  protected async releaseAll(byClock: boolean) {
    for (const backfill of byClock ? [...this.backfills].filter(Boolean) : []) {
      await this.endBackfill({ backfill });
    }
    for (let round = 0; byClock && round < 3; round += 1) {
      await this.pass({ minutes: 70 });
    }
    await this.engine.until('every session was released', () => this.isDrained());
  }

  /** Outputs deliver all that they owe. One that has failed would first wait for a while of real time. */
  async deliver() {
    const { engine, receivers } = this;
    receivers.open();
    await engine.until('the outputs had sent everything', async () => {
      const { items } = await engine.call('GET', '/connectors');
      if (items.some(({ state }) => state === 'failing')) {
        await engine.restart();
      }
      return items.every(({ lag }) => lag === 0);
    });
    receivers.close();
  }
}
