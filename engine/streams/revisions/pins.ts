import { type Batch, withRows } from '../../batch/batch';
import { type FunctionDefinition, withInputsRenamed } from '../../model/definition/functions';
import type { Upstream } from '../../operators/operator';
import type { Site } from '../../results/notes';
import type { Layout } from '../../results/renamed-values';
import type { Stream } from '../stream';

/** The functions from the top of a stream, or from a stage, up to the next stage or the stream's end. */
interface Segment {
  readonly site: Site;
  readonly from: number;
  readonly to: number;
  /** A Pin of it as it is today. */
  readonly pin: string;
  /** The stream with this segment as it was at other times, by their pins. */
  readonly earlier: Map<string, Stream>;
}

/** A segment at one time: the id of the stage after it, the names that values had, and its functions by id. */
type Pin = readonly [next: string | null, layout: Layout, functions: ReadonlyArray<[string, FunctionDefinition]>];

const segments = new WeakMap<Stream, Segment[]>();

export function upstreamAt({ steps, output }: Stream, index: number): Upstream {
  return steps[index]?.upstream ?? output;
}

export function beginsSegment({ steps }: Stream, index: number): boolean {
  return index === 0 || steps[index - 1]?.address !== undefined;
}

/** The segment that holds a function, or that ends before it. */
export function segmentAt(stream: Stream, index: number): Segment {
  const { steps } = stream;
  const from = steps.findLastIndex(({ address }, at) => at < index && address !== undefined) + 1;
  const known = segments.get(stream) ?? [];
  if (!known[from]) {
    const next = steps.findIndex(({ address }, at) => at >= from && address !== undefined);
    const to = next < 0 ? steps.length : next;
    const functions = steps.slice(from, to).map(({ id, definition }): Pin[2][number] => [id, definition]);
    const pin: Pin = [steps[to]?.id ?? null, upstreamAt(stream, from).renamedValues.today, functions];
    const { site } = steps[from - 1] ?? stream;
    segments.set(stream, known);
    known[from] = { site, from, to, pin: JSON.stringify(pin), earlier: new Map() };
  }
  return known[from] as Segment;
}

/** The stream with one segment as a pin has it. If a stage has come or gone there since, it is today's. */
function asPinned(stream: Stream, segment: Segment, text: string): Stream {
  const { from, to, earlier } = segment;
  if (!earlier.has(text)) {
    const [next, layout, functions] = JSON.parse(text) as Pin;
    const renames = upstreamAt(stream, from).renamedValues.renamesOf(layout);
    const current = functions.map(([id, definition]) => [id, withInputsRenamed(definition, renames)] as const);
    earlier.set(text, next === (stream.steps[to]?.id ?? null) ? stream.withFunctions(from, to, current) : stream);
  }
  return earlier.get(text) as Stream;
}

/**
 * A revision passes the functions that its first revision passed, whatever has been edited since. So this gives each run
 * of rows the stream that it is bound to, and binds the others to today's.
 */
export function eachPinned(stream: Stream, index: number, batch: Batch, take: (way: Stream, run: Batch) => void): void {
  const segment = segmentAt(stream, index);
  const { site, pin: today } = segment;
  const { rows, trails } = batch;
  let [from, pin] = [0, today];
  const endRun = (to: number): void => {
    if (from < to) {
      take(pin === today ? stream : asPinned(stream, segment, pin), withRows(batch, rows.subarray(from, to)));
    }
  };
  for (let at = 0; at < rows.length; at++) {
    const notes = trails.revision(rows[at] as number)?.notes;
    const own = notes?.pin(site);
    if (!own) {
      notes?.setPin(site, today);
    }
    if ((own ?? today) !== pin) {
      endRun(at);
      [from, pin] = [at, own ?? today];
    }
  }
  endRun(rows.length);
}

/** For a result that sets out in the middle of a segment. */
export function pinIfFree(stream: Stream, index: number, { rows, trails }: Batch): void {
  const { site, pin } = segmentAt(stream, index);
  rows.forEach((row) => {
    const notes = trails.revision(row)?.notes;
    notes?.setPin(site, notes.pin(site) ?? pin);
  });
}

/** The site whose pin binds a function. */
export function pinnedBy(stream: Stream, index: number): Site {
  return segmentAt(stream, index).site;
}
