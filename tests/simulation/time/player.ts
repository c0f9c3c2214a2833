import { ensureSameResults } from '../promise/audit';
import { contentOf } from '../promise/expected';
import { ensure, ensureSameRows, textOf } from '../promise/finding';
import { Player } from '../promise/player';

import { modelOf } from './model/model';
import { scenarioOf } from './scenario';

const PIN_MS = 2 * 3_600_000;

const shownOf = ({ level, key, kpis }) => ({ level, key, kpis });

function functionsUpTo(definition, stream: string) {
  const { from = [], functions } = definition.streams.find(({ name }) => name === stream);
  return [...[from].flat().flatMap((source) => functionsUpTo(definition, source)), ...functions];
}

/** Holds both `weir run` and the engine to the naive model. */
class ModelledPlayer extends Player {
  protected expected() {
    const [run, model] = [super.expected(), modelOf({ ...this.inputs, nowMs: undefined })];
    for (const { name } of this.definition.streams) {
      ensureSameResults(run.results[name], model.results[name], 'What weir run gives', name);
    }
    ensureSameRows(run.nodes.map(shownOf), model.nodes.map(shownOf), 'The nodes of weir run are not as expected', '');
    return { ...modelOf(this.inputs), shownOf, fillsOn: true };
  }

  private async openSessions() {
    const { items } = await this.engine.call('GET', '/aggregators');
    const open = [];
    for (const { stream, function: name } of items.filter(({ sessions }) => sessions > 0)) {
      const page = await this.engine.call('GET', `/streams/${stream}/functions/${name}/sessions?limit=1000`);
      open.push(
        ...page.items.map((session) => ({ ...session, target: { stream, function: name, ids: [session.id] } }))
      );
    }
    return open;
  }

  /** Acts on one in so many of the open sessions. */
  private async actOnSome(action: string, every: number, request = {}) {
    // A pin would release an empty period before it has begun.
    const mayAct = ({ count, start }) =>
      action !== 'timeout' || count > 0 || Date.parse(start) <= this.engine.clock.timeMs;
    const targets = (await this.openSessions())
      .filter((each, at) => at % every === 0 && mayAct(each))
      .map(({ target }) => target);
    return targets.length > 0 && this.engine.call('POST', `/sessions/${action}`, { ...request, targets });
  }

  /** A pinned session leaves after later ones of its group. */
  async pin({ every }) {
    await this.actOnSome('timeout', every, { timeoutAt: new Date(this.engine.clock.timeMs + PIN_MS).toISOString() });
  }

  async flushSome({ every }) {
    await this.actOnSome('flush', every);
  }

  /** The steps in `meanwhile` come between the deletion and its undoing. */
  async deleteAndUndo({ every, meanwhile }) {
    const { activity } = await this.actOnSome('delete', every);
    for (const { type, ...step } of meanwhile) {
      await this[type](step);
    }
    await (activity && this.engine.call('POST', '/sessions/undo', { activity }));
  }

  /** A flush leaves the empty session of a period that has not begun. */
  protected async isDrained() {
    const before = await this.openSessions();
    const isAhead = ({ count, end }) => count === 0 && Date.parse(end) > this.engine.clock.timeMs;
    await this.flush({});
    return before.every(isAhead) && textOf(await this.openSessions()) === textOf(before);
  }

  /** A flush releases a sliding period early if it holds an event. It stays when a correction has left it only filled. */
  protected async releaseAll(byClock: boolean) {
    await super.releaseAll(byClock);
    if (this.isCorrected) {
      const { clock } = this.engine;
      for await (const all of this.revisionsWhere((parts) => parts.some(({ aggregate }) => aggregate?.every))) {
        clock.timeMs = Math.max(clock.timeMs, ...all.map(({ meta }) => Date.parse(meta.end)));
      }
      await super.releaseAll(false);
    }
  }

  /** The clock stops at each timeout on its way, as a real one would. */
  async wait({ until }) {
    const { clock } = this.engine;
    while (clock.timeMs < Date.parse(until)) {
      const stops = (await this.openSessions()).map(({ timeoutAt }) => Date.parse(timeoutAt));
      clock.timeMs = Math.min(Date.parse(until), ...stops.filter((stop) => stop > clock.timeMs));
      await this.engine.settle();
    }
  }

  /** All the revisions in each stream for whose functions, with those of its sources, `isWanted` holds. */
  private async *revisionsWhere(isWanted: (functions) => boolean) {
    for (const { name } of this.definition.streams) {
      if (isWanted(functionsUpTo(this.definition, name))) {
        yield (await this.audit.read(name, { combine: false })).results.filter(({ meta }) => meta);
      }
    }
  }

  async checkPunctual() {
    const { reports } = modelOf(this.inputs);
    for await (const all of this.revisionsWhere((parts) => !parts.some(({ name }) => reports[name]?.hasLateInput))) {
      const revised = all.filter(({ meta }) => meta.revision > 1);
      ensure(revised.length === 0, 'A result is revised though its events came in order and on time', ...revised);
      this.note(all.some(({ meta }) => meta.count === 0) && 'a period is filled on time');
    }
  }

  async check(step) {
    await super.check(step);
    await this.checkRevisionsTell();
    await (this.isCorrected || this.checkTallies());
  }

  /** A mean may stay while its weight changes, which a query needs to know. A later function may hide a change. */
  private async checkRevisionsTell() {
    const showsAll = (parts) =>
      parts.at(-1)?.aggregate &&
      parts.filter(({ aggregate }) => aggregate).length === 1 &&
      !Object.values(parts.at(-1).aggregate.values).some(({ op }) => op === 'rate' || op === 'timeAvg');
    for await (const all of this.revisionsWhere(showsAll)) {
      const shown = new Map();
      for (const result of all) {
        const [{ key, reason, revision, count, withdrawn }, text] = [result.meta, textOf(contentOf(result))];
        // A correction that spans an edit gives the result today's meaning, whether that shows or not.
        const isCorrection = reason === 'retraction' || reason === 'recomputation';
        ensure(shown.get(key) !== text || isCorrection, 'A revision changes nothing', result);
        shown.set(key, text);
        this.note(revision > 1 && count === 0 && `a filled result is ${withdrawn ? 'withdrawn' : 'revised'}`);
      }
    }
  }

  private async checkTallies() {
    const { reports } = modelOf(this.inputs);
    const { items: streams } = await this.engine.call('GET', '/streams');
    for (const { name, events } of streams.flatMap(({ functions }) => functions)) {
      const { taken = events.released } = reports[name] ?? {};
      ensure(events.released === taken, 'An aggregate has not counted each input once', { name, taken, events });
    }
  }
}

export const TIME = { scenarioOf, Player: ModelledPlayer };
