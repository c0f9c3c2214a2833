import type { TableSummary } from '../../../../engine/model/api/tables';
import { traitsOf } from '../../../../engine/model/definition/functions';
import { functionsOf, partsOf, STREAMS } from '../definition/edits';
import { followValue } from '../definition/references';
import type { Revision } from '../definition/revision';
import { changedAt, isSame, type Settings, settingsOf, valueAt, withValue } from '../definition/values';

/** What a solution's results were made by. */
export interface Basis {
  revision: Pick<Revision, 'source' | 'definition'>;
  tables: readonly TableSummary[];
}

const VALUES = 'aggregate.values';
const READING = [
  'time.field',
  'time.zone',
  'time.writtenIn',
  'time.marks',
  'time.repeatedHour',
  'time.format',
  'file',
  'missing',
];

/** These decide what a function is called, and when and where it works, but not what it gives. */
const IDLE_SETTINGS = ['name', 'renamedFrom', 'deduplicate.remember', 'aggregate.expose'].concat(
  ['aggregate', 'window', 'script'].flatMap((kind) =>
    ['grace', 'maxWait', 'collection', 'alertAfter'].map((key) => `${kind}.${key}`)
  )
);

const valueNamesOf = (each: Settings | undefined): string[] => Object.keys(settingsOf(valueAt(each, VALUES)));

/** `before`, reading its values by the names that stand in their places in `after`. */
function withValuesRenamed(before: Settings, after: Settings): Settings {
  let renamed = before;
  for (const { name: stream } of partsOf(before, STREAMS)) {
    const list = functionsOf(String(stream));
    const later = partsOf(after, list);
    partsOf(before, list).forEach((each, index) => {
      const [names, newNames] = [valueNamesOf(each), valueNamesOf(later[index])];
      names.forEach((from, place) => {
        const to = newNames[place];
        if (to !== undefined && !names.includes(to)) {
          renamed = followValue({ list, name: String(each.name) }, { from, to })(renamed);
        }
      });
    });
  }
  return renamed;
}

function workOf(stream: Settings | undefined): unknown {
  const unnamed = (values: unknown): unknown =>
    Object.values(settingsOf(values)).map((value) => withValue(settingsOf(value), 'renamedFrom', undefined));
  const functions = partsOf(stream ?? {}, { key: 'functions' }).map((each) =>
    IDLE_SETTINGS.reduce((rest, key) => withValue(rest, key, undefined), changedAt(each, VALUES, unnamed))
  );
  return [READING.map((key) => valueAt(stream, key)), functions];
}

function tablesOf({ revision, tables }: Basis, stream: string): unknown {
  const functions = revision.definition.streams.find(({ name }) => name === stream)?.functions ?? [];
  return functions.map((each) => tables.find(({ name }) => name === traitsOf(each).table?.name)?.updatedAt);
}

/** The streams that would now give other results for the same events. A rename alone makes none of them. */
export function outdatedStreams(before: Basis, now: Basis): string[] {
  const earlier = partsOf(withValuesRenamed(before.revision.source, now.revision.source), STREAMS);
  const streams = partsOf(now.revision.source, STREAMS);
  return streams
    .filter((stream) => {
      const old =
        earlier.find(({ name }) => name === stream.name) ?? earlier.find(({ name }) => name === stream.renamedFrom);
      if (!old) {
        // A branch that was added has missed the earlier events. Unless there are more streams, it is a rename.
        return streams.length > earlier.length && stream.from !== undefined && stream.functions !== undefined;
      }
      return !isSame(
        [workOf(old), tablesOf(before, String(old.name))],
        [workOf(stream), tablesOf(now, String(stream.name))]
      );
    })
    .map(({ name }) => String(name));
}
