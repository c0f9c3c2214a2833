import { ensureSameResults } from '../promise/audit';
import { contentOf } from '../promise/expected';
import { ensure, ensureSameRows, textOf } from '../promise/finding';
import { Player } from '../promise/player';

import { modelOf } from './model/model';
import { scenarioOf } from './scenario';

const shownOf = ({ level, key, kpis }) => ({ level, key, kpis });

function functionsUpTo(definition, stream: string) {
  const { from = [], functions } = definition.streams.find(({ name }) => name === stream);
  return [...[from].flat().flatMap((source) => functionsUpTo(definition, source)), ...functions];
}

/** Holds both `weir run` and the engine to the naive model. */
class ModelledPlayer extends Player {
  private taken;

  protected expected({ nowMs, ...inputs }) {
    const [run, model] = [super.expected({ ...inputs, nowMs }), modelOf(inputs)];
    for (const { name } of this.definition.streams) {
      ensureSameResults(run.results[name], model.results[name], 'What weir run gives', name);
    }
    ensureSameRows(run.nodes.map(shownOf), model.nodes.map(shownOf), 'The nodes of weir run are not as expected', '');
    this.taken = modelOf({ ...inputs, nowMs }).taken;
    return { ...modelOf({ ...inputs, nowMs }), shownOf, fillsOn: true };
  }

  /** The empty session of a period that has not begun stays open. */
  protected async isDrained() {
    const { engine } = this;
    const { items } = await engine.call('GET', '/aggregators');
    let isDrained = true;
    for (const { stream, function: name } of items.filter(({ sessions }) => sessions > 0)) {
      const { items: open } = await engine.call('GET', `/streams/${stream}/functions/${name}/sessions?limit=1000`);
      const ids = open
        .filter(({ count, start }) => count > 0 || Date.parse(start) <= engine.clock.timeMs)
        .map(({ id }) => id);
      if (ids.length > 0) {
        isDrained = false;
        await engine.call('POST', '/sessions/flush', { targets: [{ stream, function: name, ids }] });
      }
    }
    return isDrained;
  }

  async wait({ until }) {
    const { clock } = this.engine;
    clock.timeMs = Math.max(clock.timeMs, Date.parse(until));
    await this.engine.settle();
  }

  /** For each stream that has just one aggregate before its end: that, and all the revisions of its results. */
  private async *firstResults() {
    for (const { name } of this.definition.streams) {
      const [maker, ...others] = functionsUpTo(this.definition, name).filter((each) => each.aggregate);
      if (maker && others.length === 0) {
        yield { name, maker, revisions: (await this.audit.read(name, { combine: false })).results };
      }
    }
  }

  /** A later aggregate is left out, since an input that ends after its period does is late for it. */
  async checkPunctual() {
    for await (const { revisions } of this.firstResults()) {
      const revised = revisions.filter(({ meta }) => meta.revision > 1);
      ensure(revised.length === 0, 'A result is revised though its events came in order and on time', ...revised);
    }
  }

  async check(step) {
    await super.check(step);
    await this.checkRevisionsTell();
    if (!this.isCorrected) {
      await this.checkTallies();
    }
  }

  /** A mean may stay while its weight changes, and a query needs that. A map may hide a change. */
  private async checkRevisionsTell() {
    for await (const { name, maker, revisions } of this.firstResults()) {
      const hidesChanges =
        Object.values(maker.aggregate.values).some(({ op }) => ['rate', 'timeAvg'].includes(op)) ||
        functionsUpTo(this.definition, name).at(-1) !== maker;
      const shown = new Map();
      for (const result of hidesChanges ? [] : revisions) {
        const [{ key, reason }, text] = [result.meta, textOf(contentOf(result))];
        ensure(
          shown.get(key) !== text || /re(traction|computation)/.test(reason),
          'A revision changes nothing',
          name,
          result
        );
        shown.set(key, text);
      }
    }
  }

  private async checkTallies() {
    const { items: streams } = await this.engine.call('GET', '/streams');
    for (const { name, events } of streams
      .flatMap(({ functions }) => functions)
      .filter((each) => each.name in this.taken)) {
      ensure(
        events.released === this.taken[name],
        'An aggregate has not counted each input once',
        name,
        events,
        `${this.taken[name]}`
      );
    }
  }
}

export const TIME = { scenarioOf, Player: ModelledPlayer };
