import { type Batch, NO_TRAILS, batchOf } from '../../batch/batch';
import { MAX_ROWS, ObjectEvents } from '../../batch/events';
import { type Nth, nthWithin } from '../../batch/nth';
import { Times } from '../../batch/times';
import type { StreamContext } from '../../exchange/context';
import { DefinitionFault, Rejection, asRejection } from '../../values/errors';
import { quote } from '../../values/expect';
import { type FieldReader, fieldReader, isFields, removeField, setField } from '../../values/fields';
import { stringifyJson } from '../../values/json';
import { parsedField } from '../../values/json-field';
import type { IsMissing } from '../../values/missing';
import type { Fields, Value } from '../../values/value';
import type { Output, PlainFunction, Setup } from '../operator';

const MAX_ITEMS = 100_000;

/** Every item repeats the outer fields, so a small event could give a great deal. */
const MAX_REPEATED_MIB = 64;

/** So few cannot pass that limit unless functions have enlarged the event. */
const FEW_ITEMS = 32;

/** The events that items have given, until there are enough for a batch. */
class Gathered {
  private events: Fields[] = [];
  /** For each: the row that it came from, its place in the list, and the length of that. */
  private sources: number[] = [];

  constructor(
    private readonly outer: Batch,
    private readonly out: Output
  ) {}

  /** Returns whether it is full. */
  add(event: Fields, row: number, place: number, length: number): boolean {
    this.sources.push(row, place, length);
    return this.events.push(event) === MAX_ROWS;
  }

  handOn(): void {
    const { events, sources } = this;
    const { times: outerTimes, trails, scope } = this.outer;
    if (events.length === 0) {
      return;
    }
    [this.events, this.sources] = [[], []];
    const outerRow = (row: number): number => sources[3 * row] as number;
    const times = outerTimes && new Times(events.length);
    for (let row = 0; times && outerTimes && row < events.length; row++) {
      times.ms[row] = outerTimes.ms[outerRow(row)] as number;
      times.nanos[row] = outerTimes.nanos[outerRow(row)] as number;
    }
    const index = (row: number): number | undefined => trails.index(outerRow(row));
    const nth = (row: number): Nth =>
      nthWithin(trails.nth(outerRow(row)), sources[3 * row + 1] as number, sources[3 * row + 2] as number);
    // An item has no claims: a retry of the event, let in for the sake of one, would bring all the others again.
    this.out.passItems(batchOf(new ObjectEvents(events), times, { ...NO_TRAILS, via: trails.via, index, nth }, scope));
  }
}

/** Gives an event for each item of a list. */
export class Unnest implements PlainFunction {
  readonly reads: readonly string[];
  private readonly read: FieldReader;
  private readonly isMissing: IsMissing;

  constructor(
    private readonly field: string,
    { upstream, isMissing }: Setup
  ) {
    if (upstream.hasMeta) {
      throw new DefinitionFault(
        'it cannot split results, since the items would share the "meta" by which a result is known and revised. Put it before the function that makes them'
      );
    }
    this.reads = [field];
    this.read = fieldReader(field);
    this.isMissing = isMissing;
  }

  process(batch: Batch, out: Output, { betweenEvents }: StreamContext): void {
    const gathered = new Gathered(batch, out);
    for (const row of batch.rows) {
      let items: readonly Value[];
      let outer: Fields;
      try {
        [items, outer] = this.split(batch.events.data(row));
      } catch (error) {
        gathered.handOn();
        out.reject(batch, row, asRejection(error).message);
        continue;
      }
      if (items.length === 0) {
        out.countFiltered(1);
      } else {
        out.countSplit();
      }
      for (let place = 0; place < items.length; place++) {
        if (gathered.add(this.eventOf(outer, items[place] as Value), row, place, items.length)) {
          gathered.handOn();
          betweenEvents?.();
        }
      }
    }
    gathered.handOn();
  }

  private split(data: Fields): [items: readonly Value[], outer: Fields] {
    const { field } = this;
    const items = this.listIn(this.read(data));
    const outer = { ...data };
    removeField(outer, field);
    const count = (): string => `"${field}" has ${items.length.toLocaleString('en-US')} items`;
    if (items.length > MAX_ITEMS) {
      throw new Rejection(`${count()}, and at most ${MAX_ITEMS.toLocaleString('en-US')} are unnested`);
    }
    if (items.length > FEW_ITEMS && items.length * stringifyJson(outer).length > MAX_REPEATED_MIB * 2 ** 20) {
      throw new Rejection(
        `${count()}, which would repeat the other fields to more than ${MAX_REPEATED_MIB} MiB. Remove the long ones with a map first`
      );
    }
    return [items, outer];
  }

  /** A cell of a CSV file has its list as JSON text. */
  private listIn(value: Value | undefined): readonly Value[] {
    if (Array.isArray(value)) {
      return value;
    }
    if (value === undefined || this.isMissing(value)) {
      throw new Rejection(`it has no list in "${this.field}"`);
    }
    const parsed =
      typeof value === 'string' && value.trimStart().startsWith('[') ? parsedField(value, `"${this.field}"`) : null;
    if (!Array.isArray(parsed)) {
      throw new Rejection(`"${this.field}" is ${quote(value)}, which is no list`);
    }
    return parsed;
  }

  private eventOf(outer: Fields, item: Value): Fields {
    // Field by field, which takes half as long as a spread that is then added to.
    const event: Fields = {};
    for (const name in outer) {
      setField(event, name, outer[name] as Value);
    }
    if (!isFields(item)) {
      setField(event, this.field, item);
      return event;
    }
    for (const name in item) {
      setField(event, name, item[name] as Value);
    }
    return event;
  }
}
