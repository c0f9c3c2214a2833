import type { StreamContext } from '../../exchange/context';
import type { Holder } from '../../operators/aggregate/wholes/holders';
import { type Members, spanAt } from '../../operators/aggregate/wholes/members';
import { rebuilt } from '../../operators/aggregate/wholes/rebuilding';
import type { Input } from '../../operators/aggregate/wholes/totals';
import type { Totals, Whole } from '../../operators/aggregate/wholes/whole';
import type { Wholes } from '../../operators/aggregate/wholes/wholes';
import type { Interval } from '../../periods/periods';
import type { Aggregator } from '../../sessions/aggregator';
import type { Loading } from '../../state/loading';
import { ScratchTable } from '../../store/sqlite/scratch-table';
import { nanosToMs } from '../../time/instant';
import { parseJson, stringifyJson } from '../../values/json';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields } from '../../values/value';

import { sortable } from './gathering';
import type { Received } from './old-whole';

/** A result with more inputs gets no members, since all of them are in memory at once. */
const MAX_MEMBERS = 100_000;

/** A whole of the aggregate before, and the numbers of the parts in which it came. */
interface OldInput {
  key: string;
  time: bigint;
  json: string;
  numbers: readonly number[];
}

/** All that is known to have come to one group and period. */
export interface Inputs {
  group: string;
  period: Interval;
  inputs: OldInput[];
}

function inputOf({ json, time }: OldInput): Input {
  return { data: parseJson(json) as Fields, time };
}

/**
 * Gives an aggregate that has had an earlier one's parts their wholes as members, so that a revision can take the place
 * of one in any operation. Where the counts do not agree it files none, and a revision takes its previous values back.
 */
export class OldMembers {
  private readonly table = new ScratchTable<OldInput & { group: string; name: string }>();
  private readonly wholes: Wholes;
  private readonly members: Members;

  /** `isOwn`: whether a group lies in this partition. */
  constructor(
    private readonly aggregator: Aggregator,
    private readonly isOwn: (group: string) => boolean
  ) {
    this.wholes = aggregator.wholes as Wholes;
    this.members = this.wholes.members as Members;
  }

  add(key: string, { item: { data, time }, numbers }: Received): void {
    const { host } = this.wholes;
    const [group, period] = [unlessRejected(() => host.keyOf(data)), host.periodOf(data, time)];
    if (group !== undefined && period && host.takesLateEvents && this.isOwn(group)) {
      const name = sortable(nanosToMs(period.start)) + JSON.stringify(group);
      this.table.put(name + key, { name, group, key, time, json: stringifyJson(this.members.dataOf(data)), numbers });
    }
  }

  /** In the order of their names. */
  *places(): Generator<[name: string, Inputs]> {
    let open: [string, Inputs] | undefined;
    for (const [, { name, group, ...input }] of this.table.entries()) {
      if (open?.[0] !== name) {
        yield* open ? [open] : [];
        open = [
          name,
          {
            group,
            period: this.wholes.host.periodOf(parseJson(input.json) as Fields, input.time) as Interval,
            inputs: [],
          },
        ];
      }
      if (open[1].inputs.length <= MAX_MEMBERS) {
        open[1].inputs.push(input);
      }
    }
    yield* open ? [open] : [];
  }

  /** The aggregate's own wholes must have been seeded. */
  *seed(places: readonly Inputs[], context: StreamContext): Loading {
    const { wholes } = this;
    const found = yield* wholes.files.find(places);
    for (const [at, { inputs }] of places.entries()) {
      const { data, time } = inputOf(inputs[0] as OldInput);
      const [whole, open] = [wholes.wholeAmong(found[at] as Whole[]), wholes.host.openSessionFor(data, time)];
      const numbers = inputs.flatMap((input) => input.numbers).sort((one, other) => one - other);
      const isKnown = inputs.length <= MAX_MEMBERS && numbers.length === (whole?.count ?? 0) + (open?.count ?? 0);
      if (isKnown && !whole?.isPartial) {
        this.place(inputs, whole, open, numbers[(whole?.count ?? 0) - 1] ?? 0, context);
      }
    }
    this.aggregator.endBatch(context);
  }

  close(): void {
    this.table.close();
  }

  /** The parts up to the number `releasedUpTo` are in the whole. An input belongs where its first part is. */
  private place(
    inputs: OldInput[],
    whole: Whole | undefined,
    open: Holder | undefined,
    releasedUpTo: number,
    context: StreamContext
  ): void {
    const { wholes } = this;
    const { tally } = this.aggregator.setup;
    const released = inputs.filter(({ numbers }) => (numbers[0] as number) <= releasedUpTo);
    const waiting = inputs.filter(({ numbers }) => (numbers[0] as number) > releasedUpTo);
    const totals = whole && this.file(released, whole, context);
    const rest = open && this.file(waiting, open, context);
    if (open && rest) {
      tally.replaced += open.count - waiting.length;
      wholes.host.rewrite(open.session, rest);
    }
    if (whole && totals && released.some(({ numbers }) => (numbers.at(-1) as number) > releasedUpTo)) {
      // A late part has left the open session, which would have released it.
      wholes.restate([{ group: whole.group, period: whole.period, earlier: whole, totals }], 'revision', context);
    } else if (whole && totals) {
      // Its readers learn of this with its next revision.
      wholes.seed({ ...whole, ...totals }, context.steadyMs);
    }
  }

  /** Returns its totals by its members, if it has counted any of them in several parts. */
  private file(inputs: readonly OldInput[], holder: Holder, { steadyMs }: StreamContext): Totals | undefined {
    for (const input of inputs) {
      const { key, numbers, time } = input;
      this.members.put(
        { ...inputOf(input), key, revision: numbers.length, holder: holder.session, span: spanAt(time) },
        steadyMs
      );
    }
    const isExact = inputs.length === holder.count && inputs.every(({ numbers }) => numbers.length === 1);
    if (isExact) {
      return undefined;
    }
    const inOrder = inputs.toSorted((one, other) => (one.numbers[0] as number) - (other.numbers[0] as number));
    return rebuilt(this.wholes.recipes.after(holder.recipe).recipe, holder, inOrder.map(inputOf), true);
  }
}
