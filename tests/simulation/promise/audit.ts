import type { Engine } from './engine';
import { contentOf, nodeContentOf, underFirstNames } from './expected';
import { ensure, ensureSameRows } from './finding';
import { type Receivers, SENDS, checkChains, checkDifferences, lastRevisionsOf } from './receivers';

/** The last aggregate before the end of a stream, if there is one. */
export function makerOf({ streams }, stream) {
  const source = streams.find(({ name }) => name === [stream.from].flat()[0]);
  return stream.functions.findLast((each) => each.aggregate) ?? (source && makerOf({ streams }, source));
}

export function ensureSameResults(results, expected, subject: string, stream: string) {
  ensureSameRows(results.map(contentOf), expected.map(contentOf), `${subject} is not as expected`, stream);
}

/** Compares all that readers and receivers get with what `weir run` gives. */
export class Audit {
  /** For each stream, a consumer that follows it with a cursor. */
  private readonly followers = new Map();
  /** For each stream, all the fields that its results have been grouped by. */
  private readonly groupFields = new Map();
  private definition;

  constructor(
    private readonly engine: Engine,
    private readonly receivers: Receivers,
    private readonly note: (effect: string | false) => void
  ) {}

  define(definition) {
    this.definition = definition;
    for (const stream of definition.streams) {
      const { groupBy = [] } = makerOf(definition, stream)?.aggregate ?? {};
      this.groupFields.set(stream.name, [...(this.groupFields.get(stream.name) ?? []), ...groupBy]);
    }
  }

  /** `isCorrected`: events have been retracted or recomputed, which leaves the results of a stream with no aggregate as they are. */
  async compare(expected, { limit, isCorrected }) {
    for (const stream of this.definition.streams) {
      const [{ name }, maker] = [stream, makerOf(this.definition, stream)];
      if (maker) {
        await this.compareRevisions(name, underFirstNames(expected.results[name]));
      }
      if (maker || !isCorrected) {
        const { results, openSessions } = await this.read(name, { limit });
        ensureSameResults(results, expected.results[name], 'A default read', name);
        ensure(openSessions === 0 || expected.fillsOn, 'A read says that sessions are open', name);
      }
    }
    await this.compareNodes(expected);
    await this.checkAccounts();
  }

  async read(stream: string, query, cursor = undefined) {
    const results = [];
    for (;;) {
      const parameters = new URLSearchParams({ limit: 1000, ...query, ...(cursor && { cursor }) });
      const { items, next, openSessions } = await this.engine.call('GET', `/streams/${stream}/results?${parameters}`);
      results.push(...items);
      cursor = next;
      if (items.length === 0 || next === null) {
        return { results, cursor, openSessions };
      }
    }
  }

  private async compareRevisions(stream: string, expected) {
    const groupFields = underFirstNames(this.groupFields.get(stream));
    const revisions = underFirstNames((await this.read(stream, { combine: false })).results);
    checkChains(revisions, groupFields, stream);
    ensureSameResults(lastRevisionsOf(revisions), expected, 'The last revision of each key', stream);
    revisions.forEach(({ meta }) => this.noteRevision(meta, revisions));

    const follower = this.followers.get(stream) ?? { met: [] };
    const { results, cursor } = await this.read(stream, {}, follower.cursor);
    const met = [...follower.met, ...underFirstNames(results)];
    this.followers.set(stream, { met, cursor });
    ensureSameResults(lastRevisionsOf(met), expected, 'What a cursor has met', stream);

    const [wholes, differences] = SENDS.map((send) => this.receivers.resultsOf(stream, send));
    ensureSameRows(wholes, revisions, 'An output did not send each revision', stream);
    checkChains(wholes, groupFields, stream);
    checkDifferences(differences, wholes, groupFields, stream);
  }

  private noteRevision({ key, revision, reason, withdrawn }, revisions) {
    const isBack = revisions.some(({ meta }) => meta.key === key && meta.revision < revision && meta.withdrawn);
    this.note(revision > 1 && `a result is ${withdrawn ? 'withdrawn' : 'revised'} by ${reason}`);
    this.note(isBack && 'a withdrawn result comes back');
  }

  private async compareNodes({ nodes: expected, shownOf = nodeContentOf }) {
    for (const { name, levels } of this.definition.topologies) {
      const nodes = [];
      for (const { name: level } of levels) {
        nodes.push(...(await this.engine.call('GET', `/topologies/${name}/nodes?level=${level}&limit=1000`)).items);
      }
      const wanted = expected.filter(({ topology }) => topology === name);
      ensureSameRows(nodes.map(shownOf), wanted.map(shownOf), 'The nodes are not as expected', name);
      this.note(nodes.length > levels.length && 'a topology has several leaves');
    }
  }

  private async checkAccounts() {
    const { items: streams } = await this.engine.call('GET', '/streams');
    for (const { name, events } of streams.flatMap(({ functions }) => functions)) {
      const { in: arrived, ...fates } = events;
      const counts = Object.values(fates);
      const isWhole = arrived === counts.reduce((sum, count) => sum + count) && Math.min(...counts) >= 0;
      ensure(isWhole && fates.open === 0, 'A function does not account for its events', name, events);
    }
  }
}
