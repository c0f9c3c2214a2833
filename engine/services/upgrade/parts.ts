import type { ResultMeta } from '../../model/api/results';
import { fieldsOf, merged } from '../../operators/aggregate/wholes/totals';
import type { Totals } from '../../operators/aggregate/wholes/whole';
import type { ResultBlock } from '../../results/block/block';
import type { Converted } from '../../results/block/format-1';
import { Maker } from '../../results/maker';
import type { Part } from '../../results/result';
import { type LoadedResult, loadLookedUp } from '../../results/storage';
import type { Store, Write } from '../../store/store';
import type { Stream } from '../../streams/stream';
import { formatInstant, parseInstant } from '../../time/instant';
import { parseJson, stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';
import { sumOf } from '../outputs/difference';
import { OutputState } from '../outputs/output-state';
import { putSumOfParts, readSumOfParts } from '../outputs/sums-of-parts';

import type { Gathered, Gathering, Held } from './gathering';
import { AS_FIRST_REVISIONS, type Converter, asFirstRevision, keyOf, metaOf } from './old-results';

/** A part, and what has been gathered of its group and period before it. */
interface Arrival {
  name: string;
  gathered: Gathered;
  time: bigint;
  number: number;
}

export function totalsOf(
  gathering: Gathering,
  { meta, recipe, states }: Pick<Held, 'meta' | 'recipe' | 'states'>
): Totals {
  const [first, last] = [parseInstant(meta.firstEventAt as string), parseInstant(meta.lastEventAt as string)];
  return { count: meta.count, first, last, recipe: gathering.bare(recipe), states };
}

function valuesOf(data: Fields, { recipe: { groupBy } }: Part): Fields {
  return Object.fromEntries(Object.entries(data).filter(([name]) => name !== 'meta' && !groupBy.includes(name)));
}

/** Turns the parts that one stream has stored into revisions, each with the values of the whole so far. */
export class PartConverter implements Converter {
  private readonly stream: Stream;
  /** The last result that any output has sent as a part. */
  private readonly sentUpTo: number;

  /** `isWanted` spares gathering the groups of other partitions. */
  constructor(
    private readonly store: Store,
    private readonly gathering: Gathering,
    private readonly sink: number,
    private readonly isWanted: (group: string) => boolean
  ) {
    const { stream } = gathering.sinks[sink] as { stream: Stream };
    this.stream = stream;
    this.sentUpTo = Math.max(0, ...stream.definition.outputs.map(({ name }) => new OutputState(stream, name).cursor));
  }

  convert(result: LoadedResult, number: number, writes: Write[]): Converted {
    const { gathering, sink } = this;
    const { data, part } = result;
    const meta = metaOf(data);
    if (!part || !meta) {
      return AS_FIRST_REVISIONS.convert(result, number, writes);
    }
    const arrival = this.arrivalOf(result, number);
    const { results, held } = arrival.gathered;
    const [earlier, recipe] = [held[sink], gathering.numberOf(part.recipe)];
    const joint = earlier ? gathering.jointRecipe(earlier.recipe, recipe) : null;
    if (earlier && joint !== null) {
      return this.revise(arrival, result, earlier, joint, writes);
    }
    // A branch's filter may have dropped the part that began it.
    const known = results.find(
      (each, at) => at > (earlier?.result ?? -1) && gathering.jointRecipe(each.recipe, recipe) !== null
    );
    const first = asFirstRevision(data, known?.key ?? keyOf(meta));
    if (results.length > 0 && known !== results[0]) {
      (first.meta as Fields).partial = true;
    }
    this.keep(arrival, first, part, null);
    return { json: stringifyJson(first), part };
  }

  async recall(block: ResultBlock, row: number): Promise<void> {
    if (block.parts?.has(row) && this.isWanted(block.parts.key(row))) {
      const [result, number] = [block.result(row), block.first + row];
      const meta = metaOf(result.data);
      if (meta) {
        const sent =
          number <= this.sentUpTo ? await readSumOfParts(this.store, this.stream, meta.key, meta.revision) : undefined;
        this.keep(
          this.arrivalOf(result, number),
          result.data,
          result.part as Part,
          sent ? stringifyJson(sent.values) : null
        );
      }
    }
  }

  private arrivalOf({ data, part, time }: LoadedResult, number: number): Arrival {
    const { table, sinks } = this.gathering;
    const meta = data.meta as ResultMeta;
    const name = this.gathering.nameOf(part as Part, meta);
    const { start, end } = meta;
    const gathered = table.get(name) ?? {
      group: (part as Part).key,
      start,
      end,
      results: [],
      held: sinks.map(() => null),
    };
    return { name, gathered, time, number };
  }

  /** It keeps the formulas and the looked-up rows of the first part. */
  private revise(arrival: Arrival, result: LoadedResult, earlier: Held, joint: number, writes: Write[]): Converted {
    const { gathering } = this;
    const { number, gathered } = arrival;
    const [own, ownMeta] = [result.part as Part, result.data.meta as ResultMeta];
    const added = totalsOf(gathering, { meta: ownMeta, recipe: gathering.numberOf(own.recipe), states: own.states });
    const totals = merged(gathering.bare(joint), [totalsOf(gathering, earlier), added]);
    const part = {
      key: own.key,
      states: totals.states,
      recipe: gathering.recipe(joint),
      lookedUp: loadLookedUp(earlier.lookedUp),
    };

    const { key } = gathered.results[earlier.result] as { key: string };
    const [previous, revision] = [valuesOf(parseJson(earlier.json) as Fields, own), earlier.ids.length + 1];
    const meta = {
      ...(asFirstRevision(result.data, key).meta as Fields),
      revision,
      count: totals.count,
      firstEventAt: formatInstant(totals.first),
      lastEventAt: formatInstant(totals.last),
      ...(earlier.result > 0 && { partial: true }),
      previous,
      previousCount: earlier.meta.count,
    };
    const { meta: _, ...whole } = Maker.of(part.recipe).finish({ ...fieldsOf(own.key, totals), meta }, part.lookedUp);
    const data = { ...whole, meta };

    const values = sumOf(
      earlier.sum === null ? previous : (parseJson(earlier.sum) as Fields),
      valuesOf(result.data, own)
    );
    const sum = number <= this.sentUpTo ? stringifyJson(values) : null;
    const isOff = sum !== null && sum !== stringifyJson(valuesOf(data, own));
    if (isOff) {
      writes.push(putSumOfParts(this.stream, key, revision, { number, values }));
    }
    this.keep(arrival, data, part, isOff ? sum : null);
    return { json: stringifyJson(data), part, replaces: { key, time: earlier.time, isWithdrawn: false } };
  }

  /** `data` is a revision by now. */
  private keep(
    { name, gathered, time, number }: Arrival,
    { meta, ...data }: Fields,
    part: Part,
    sum: string | null
  ): void {
    const { gathering, sink } = this;
    const { id, key, reason, count, firstEventAt, lastEventAt } = meta as ResultMeta;
    const recipe = gathering.numberOf(part.recipe);
    const known = gathered.results.findIndex((each) => each.key === key);
    // No session has a number below 1.
    const session = gathering.sessionOf(id) ?? -(number * gathering.sinks.length + sink);
    const result = known >= 0 ? known : gathered.results.push({ key, session, recipe }) - 1;
    const earlier = gathered.held[sink]?.result === result ? gathered.held[sink] : undefined;
    gathering.put(name, gathered, sink, {
      result,
      time,
      json: stringifyJson(data),
      meta: { reason, count, firstEventAt, lastEventAt },
      recipe,
      states: part.states,
      lookedUp: stringifyJson(part.lookedUp),
      ids: [...(earlier?.ids ?? []), id],
      numbers: [...(earlier?.numbers ?? []), number],
      first: earlier ? (earlier.first ?? { recipe: earlier.recipe, states: earlier.states }) : null,
      sum,
    });
  }
}
