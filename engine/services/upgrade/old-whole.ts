import { type TimedItem, timedItem } from '../../batch/item';
import type { StreamContext } from '../../exchange/context';
import { fieldsOf } from '../../operators/aggregate/wholes/totals';
import { type Totals, type Whole, spanOf } from '../../operators/aggregate/wholes/whole';
import type { Interval } from '../../periods/periods';
import { streamsFrom, streamsTo } from '../../plan/ways';
import { Maker } from '../../results/maker';
import { Notes } from '../../results/notes';
import type { Revision } from '../../results/revision';
import { loadLookedUp, loadRecipe } from '../../results/storage';
import { describeResult } from '../../sessions/meta';
import type { Dictionary } from '../../state/dictionary';
import type { Step, Stream } from '../../streams/stream';
import { parseInstant } from '../../time/instant';
import { fieldReader } from '../../values/fields';
import { canonicalJson } from '../../values/grouping';
import { parseJson, stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';

import { type Gaps, isWithin } from './gaps';
import type { Gathered, Gathering, Held } from './gathering';
import { totalsOf } from './parts';
import { type Binding, bindingOf, isInRecipes } from './pins';
import { retrace } from './retracing';

/** What a sink has had of a result in all, and the numbers of the parts in which it came. */
export interface Received {
  item: TimedItem;
  numbers: readonly number[];
}

const bindings = new WeakMap<Gathering, Map<string, Binding>>();

/** A result of format 1 as its aggregate would have filed it, with notes of all that it met on its way. */
export class OldWhole {
  readonly whole: Whole;
  readonly revision: Revision;
  /** The ids of the parts that it is made of. */
  readonly ids: readonly string[];
  /** What the aggregators after it have had. */
  readonly inputs = new Map<Step, Received>();
  private readonly notes: Notes;
  private readonly meta: Fields;
  private readonly held = new Map<Stream, Held>();

  private constructor(
    private readonly gathering: Gathering,
    { group, start, end, results, held }: Gathered,
    private readonly gaps: Gaps,
    dictionary: Dictionary,
    private readonly context: StreamContext
  ) {
    const { stage, aggregator, sinks, wholes } = gathering;
    const { key, session } = results.at(-1) as Gathered['results'][number];
    sinks.forEach(({ stream }, at) => held[at]?.result === results.length - 1 && this.held.set(stream, held[at]));
    const fullest = [...this.held.values()].reduce((one, other) => (other.meta.count > one.meta.count ? other : one));
    const period = { start: parseInstant(start), end: parseInstant(end) };
    const span = spanOf(period);
    const totals = totalsOf(gathering, fullest);
    const revision = fullest.ids.length;
    const isPartial = results.length > 1 || isWithin(span.fromMs, gaps.lost);
    const { takesLateEvents } = wholes.host;
    const notes = (this.notes = new Notes(dictionary));
    this.whole = {
      ...totals,
      group,
      period,
      session,
      key,
      revision,
      isPartial,
      takesLateEvents,
      notes: notes.entries,
      span,
    };
    this.revision = { id: [stage.address, group, span.fromMs, session, revision], notes };
    this.ids = fullest.ids;
    const id = fullest.ids.at(-1) as string;
    this.meta = describeResult(aggregator.source, {
      ...this.whole,
      id,
      reason: fullest.meta.reason,
      bounds: period,
      late: false,
    });
    this.follow(stage.stream, stage.index + 1, 0, () => ({ item: this.released(), numbers: fullest.numbers }));
  }

  /** Undefined if it is not to be revised. Its notes are numbered by `dictionary`. */
  static of(
    gathering: Gathering,
    gathered: Gathered,
    gaps: Gaps,
    dictionary: Dictionary,
    context: StreamContext
  ): OldWhole | undefined {
    const { groupBy } = gathering.recipe(gathered.results[0]?.recipe as number);
    const isOfToday = JSON.stringify(groupBy) === JSON.stringify(gathering.wholes.recipes.today.groupBy);
    return isOfToday && !isWithin(Date.parse(gathered.start), gaps.unplaced)
      ? new OldWhole(gathering, gathered, gaps, dictionary, context)
      : undefined;
  }

  /** The whole as it comes to a function of a stream after the aggregate, or to the stream's end. */
  arrivingAt(target: Stream, functionId: string | null): TimedItem | undefined {
    const { stream: top, index } = this.gathering.stage;
    const streams = streamsTo(target);
    return streams.slice(streams.indexOf(top)).reduce<TimedItem | undefined>((item, stream) => {
      const stretch = { stream, from: stream === top ? index + 1 : 0, until: stream === target ? functionId : null };
      return item && retrace(stretch, item, this.revision, this.context);
    }, this.released());
  }

  private released(totals: Totals = this.whole): TimedItem {
    const { group, period } = this.whole;
    const part = { key: group, states: totals.states, recipe: totals.recipe, lookedUp: [] };
    return timedItem({ ...fieldsOf(group, totals), meta: this.meta }, (period as Interval).start, undefined, part);
  }

  /** `passed`: how many steps of a recipe lie before this stretch. `entering` is seldom needed, and so is a function. */
  private follow(stream: Stream, from: number, passed: number, entering: () => Received | undefined): void {
    const { gathering, notes, whole } = this;
    const at = gathering.sinks.findIndex((sink) => sink.stream === stream);
    const step = stream.steps[gathering.sinks[at]?.index as number];
    const held = this.held.get(stream);
    const passedAfter = step ? passed : this.bind(stream, from, passed);

    let received: Received | undefined = held && {
      item: timedItem(parseJson(held.json) as Fields, held.time),
      numbers: held.numbers,
    };
    let count = held?.meta.count ?? 0;
    const mayHaveExpired = count < whole.count && whole.span.fromMs <= (this.gaps.expiredUpToMs[at] as number);
    const given = step || mayHaveExpired ? entering() : undefined;
    const item = given && retrace({ stream, from }, given.item, this.revision, this.context);
    if (item) {
      received = { item, numbers: given.numbers };
      count = (given.item.data.meta as Fields).count as number;
    }
    if (!received) {
      return;
    }
    const { meta: _, ...data } = received.item.data;
    const { time } = received.item;
    notes.setSent((step ?? stream).site, {
      revision: (held ?? received).numbers.length,
      time,
      data,
      count: count || null,
    });
    const { numbers } = received;
    const leaving = (): Received => ({ item: timedItem({ ...data, meta: { ...this.meta, count } }, time), numbers });
    if (step) {
      this.inputs.set(step, leaving());
    } else {
      stream.branches.forEach((branch) => this.follow(branch, 0, passedAfter, leaving));
    }
  }

  /** Pins what its first part met in a stream, if that or a branch has stored it. Returns how many steps it has passed then. */
  private bind(stream: Stream, from: number, passed: number): number {
    const { gathering, notes } = this;
    const own = this.held.get(stream);
    const witness =
      own ??
      streamsFrom(stream)
        .map((each) => this.held.get(each))
        .find(Boolean);
    const today = stream.steps.slice(from).filter(isInRecipes).length;
    if (!witness) {
      return passed + today;
    }
    const recipe = gathering.recipe(witness.recipe);
    const { steps } = recipe;
    const end = own ? steps.length : Math.min(passed + today, steps.length);
    const known = bindings.get(gathering) ?? new Map<string, Binding>();
    const name = `${witness.recipe} ${passed} ${end} ${stream.id}`;
    const binding = known.get(name) ?? bindingOf(stream, from, steps, passed, end);
    bindings.set(gathering, known.set(name, binding));

    binding.pins.forEach(([site, pin]) => notes.setPin(site, pin));
    const rows = binding.lookups.length > 0 ? loadLookedUp(witness.lookedUp) : [];
    for (const { site, by, position } of binding.lookups) {
      const before = steps.slice(0, position);
      const first = this.released(totalsOf(gathering, { ...witness, ...witness.first })).data;
      const data =
        position === 0 ? first : Maker.of(loadRecipe(JSON.stringify({ ...recipe, steps: before }))).finish(first, rows);
      const row = rows[before.filter((step) => step === 'lookup').length] ?? {};
      notes.setRow(site, by.map((field) => canonicalJson(fieldReader(field)(data))).join(), stringifyJson(row));
    }
    return end;
  }
}
