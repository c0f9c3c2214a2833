import type { Engine } from './engine';
import { contentOf, nodeContentOf } from './expected';
import { ensure, ensureSameRows } from './finding';
import { type Receivers, SENDS, checkChains, checkDifferences, lastRevisionsOf } from './receivers';

/** The last aggregate before the end of a stream, if there is one. */
export function makerOf({ streams }, stream) {
  const source = streams.find(({ name }) => name === stream.from);
  return stream.functions.findLast((each) => each.aggregate) ?? (source && makerOf({ streams }, source));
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

  /** `isCorrected`: events have been retracted or recomputed, which a stream of mere events does not show. */
  async compare(expected, { limit, isCorrected }) {
    for (const stream of this.definition.streams) {
      const { name } = stream;
      const same = (results, rule: string) =>
        ensureSameRows(
          results.map(contentOf),
          expected.results[name].map(contentOf),
          `${rule} differs from weir run`,
          name
        );
      if (makerOf(this.definition, stream)) {
        await this.compareRevisions(name, same);
      }
      if (makerOf(this.definition, stream) || !isCorrected) {
        same((await this.read(name, { limit })).results, 'A default read');
      }
    }
    await this.compareNodes(expected.nodes);
    await this.checkAccounts();
  }

  private async read(stream: string, query, cursor = undefined) {
    const results = [];
    for (;;) {
      const parameters = new URLSearchParams({ limit: 1000, ...query, ...(cursor && { cursor }) });
      const { items, next } = await this.engine.call('GET', `/streams/${stream}/results?${parameters}`);
      results.push(...items);
      cursor = next;
      if (items.length === 0 || next === null) {
        return { results, cursor };
      }
    }
  }

  private async compareRevisions(stream: string, same) {
    const groupFields = this.groupFields.get(stream);
    const { results: revisions } = await this.read(stream, { combine: false });
    checkChains(revisions, groupFields, stream);
    same(lastRevisionsOf(revisions), 'The last revision of each key');
    revisions.forEach(({ meta }) => this.noteRevision(meta, revisions));

    const follower = this.followers.get(stream) ?? { results: [] };
    const { results, cursor } = await this.read(stream, {}, follower.cursor);
    this.followers.set(stream, { results: [...follower.results, ...results], cursor });
    same(lastRevisionsOf(this.followers.get(stream).results), 'What a cursor has met');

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

  private async compareNodes(expected) {
    for (const { name, levels } of this.definition.topologies) {
      const nodes = [];
      for (const { name: level } of levels) {
        nodes.push(...(await this.engine.call('GET', `/topologies/${name}/nodes?level=${level}&limit=1000`)).items);
      }
      const wanted = expected.filter(({ topology }) => topology === name);
      ensureSameRows(nodes.map(nodeContentOf), wanted.map(nodeContentOf), 'The nodes differ from weir run', name);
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
