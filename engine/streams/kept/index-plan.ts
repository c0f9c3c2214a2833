import { createHash } from 'node:crypto';

import { streamsFrom, streamsTo } from '../../plan/scope';
import type { TimeReader } from '../../time/reader';
import { changesField } from '../rejected/path';
import type { Step, Stream } from '../stream';

import { type Setting, versionIn } from './kept-state';

/** Each costs up to two bytes for every event. */
const MAX_INDEXED_FIELDS = 4;

/** An aggregator that events reach as themselves, and the functions that they pass on the way. */
export interface Entrance {
  stream: Stream;
  step: Step;
  before: Step[];
}

/** How events get their time. Equal keys give equal times. */
export interface Timing {
  key: string;
  /** Set unless functions make the time: it reads that from an event as it was sent, or is null for the arrival. */
  reader: TimeReader | null | undefined;
}

/** A field by which an entrance groups. Equal keys give equal values. */
export interface IndexedField {
  key: string;
  field: string;
  /** If functions make its value: the stage at which it has to be read. */
  address: string | undefined;
}

export interface IndexPlan {
  timing: Timing;
  fields: IndexedField[];
}

export function entrancesOf(stream: Stream, above: readonly Step[] = []): Entrance[] {
  const index = stream.steps.findIndex(({ aggregator }) => aggregator);
  const before = [...above, ...(index < 0 ? stream.steps : stream.steps.slice(0, index))];
  const step = stream.steps[index];
  return step ? [{ stream, step, before }] : stream.branches.flatMap((branch) => entrancesOf(branch, before));
}

function keyOf(...causes: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(causes)).digest('base64url').slice(0, 12);
}

function readingOf({ definition: { time, missing } }: Stream): unknown[] {
  return time.field === undefined ? [] : [time.field, time.format, time.zone, missing];
}

/** All that decides which events reach an entrance, and what they hold there. */
function causesOf({ stream, before }: Pick<Entrance, 'stream' | 'before'>, setting: Setting): unknown[] {
  return [
    streamsTo(stream).map((each) => [readingOf(each), each.definition.missing, each.definition.file]),
    before.map(({ kind, definition, traits }) => [
      definition[kind],
      traits.table && versionIn(setting, traits.table.name),
    ]),
  ];
}

export function timingOf(root: Stream, setting: Setting): Timing {
  const entrances = entrancesOf(root);
  const ways = entrances.length > 0 ? entrances : [{ stream: root, before: [...root.steps] }];
  const [first, ...others] = ways.map(({ stream, before }): Timing | undefined => {
    const owner = streamsTo(stream).findLast(({ readTime }) => readTime);
    if (!owner) {
      return { key: 'arrival', reader: null };
    }
    const isMade = changesField(before, owner.definition.time.field as string);
    return isMade ? undefined : { key: keyOf(readingOf(owner), root.definition.file), reader: owner.readTime };
  });
  return first && others.every((other) => other?.key === first.key)
    ? first
    : { key: keyOf(ways.map((way) => causesOf(way, setting))), reader: undefined };
}

export function indexedField(entrance: Entrance, field: string, setting: Setting): IndexedField {
  const [root] = streamsTo(entrance.stream);
  return changesField(entrance.before, field)
    ? { key: keyOf(field, causesOf(entrance, setting)), field, address: entrance.step.address }
    : { key: keyOf(field, root?.definition.file), field, address: undefined };
}

/** The field by which most aggregators group comes first, since segments are ordered by it. */
export function indexPlanOf(root: Stream, setting: Setting): IndexPlan {
  const groupings = streamsFrom(root).flatMap(({ steps }) =>
    steps.flatMap(({ aggregator }) => aggregator?.grouping ?? [])
  );
  const usesOf = ({ field }: IndexedField): number => groupings.filter(({ fields }) => fields.includes(field)).length;
  const all = entrancesOf(root).flatMap((entrance) =>
    (entrance.step.aggregator?.grouping.fields ?? []).map((field) => indexedField(entrance, field, setting))
  );
  const fields = [...new Map(all.map((each) => [each.key, each])).values()];
  fields.sort((one, other) => usesOf(other) - usesOf(one));
  return { timing: timingOf(root, setting), fields: fields.slice(0, MAX_INDEXED_FIELDS) };
}

/** By address, for each `deduplicate` that has functions before it: a key of all that decides which ids come to it. */
export function approachesOf(root: Stream, setting: Setting): Map<string, string> {
  const approaches = new Map<string, string>();
  for (const stream of streamsFrom(root)) {
    const way = streamsTo(stream).flatMap(({ steps }) => steps);
    for (const step of stream.steps) {
      const before = way.slice(0, way.indexOf(step));
      if (step.deduplicator && before.length > 0) {
        approaches.set(step.address as string, keyOf(causesOf({ stream, before }, setting)));
      }
    }
  }
  return approaches;
}
