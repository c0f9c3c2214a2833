import { changePart, type Edit, type Part, type PartList } from './edits';
import { followKpi, followLevel, followStream, followTopology, followValue, type Renaming } from './references';
import { changedAt, isSame, listOf, type Settings, settingsOf, valueAt, withValue } from './values';

const LEVELS = 'levels';
const VALUES = 'aggregate.values';

/** The levels of a topology, or the values of an aggregate. */
function rowsOf(part: Settings): Settings[] {
  const values = Object.entries(settingsOf(valueAt(part, VALUES)));
  return [...listOf(part[LEVELS]).map(settingsOf), ...values.map(([name, value]) => ({ ...settingsOf(value), name }))];
}

/** A form marks a renamed row with `renamedFrom`. One on a name that is saved already is left from an earlier edit. */
function renamedRows(base: Settings, mine: Settings): Renaming[] {
  const saved = rowsOf(base).map(({ name }) => name);
  return rowsOf(mine)
    .filter(({ name, renamedFrom }) => !saved.includes(name) && saved.includes(renamedFrom))
    .map(({ name, renamedFrom }) => ({ from: String(renamedFrom), to: String(name) }));
}

function withoutNames(part: Settings): unknown {
  const bare = ({ name: _, renamedFrom: __, ...rest }: Settings): Settings => rest;
  return [bare(withValue(withValue(part, LEVELS, undefined), VALUES, undefined)), rowsOf(part).map(bare)];
}

/** The engine sees by itself a rename that is the only change. Any other has to be spelled out. */
function withHints(base: Settings, mine: Settings, rows: readonly Renaming[]): Settings {
  const isRenamed = mine.name !== base.name;
  const isOnlyChange = rows.length + Number(isRenamed) === 1 && isSame(withoutNames(base), withoutNames(mine));
  if (isRenamed) {
    const { name, renamedFrom: _, ...rest } = mine;
    return { name, ...(!isOnlyChange && { renamedFrom: base.name }), ...rest };
  }
  const unmarked = (row: unknown): unknown =>
    settingsOf(row).renamedFrom === rows[0]?.from ? withValue(settingsOf(row), 'renamedFrom', undefined) : row;
  return isOnlyChange ? [LEVELS, VALUES].reduce((part, key) => changedAt(part, `${key}.*`, unmarked), mine) : mine;
}

function followPart({ key, of }: PartList, renaming: Renaming): Edit[] {
  switch (key) {
    case 'streams':
      return [followStream(renaming)];
    case 'topologies':
      return [followTopology(renaming)];
    default:
      return key === 'kpis' && of ? [followKpi(of, renaming)] : [];
  }
}

/** Changes a part. Whatever is renamed by that keeps what it holds, and what refers to it follows. */
export function changeAndRename(part: Part, base: Settings, mine: Settings): Edit {
  const rows = renamedRows(base, mine);
  const renamed = { ...part, name: String(mine.name) };
  const edits = [
    changePart(part, base, withHints(base, mine, rows)),
    ...(renamed.name === part.name ? [] : followPart(part.list, { from: part.name, to: renamed.name })),
    ...rows.map((row) => (LEVELS in mine ? followLevel : followValue)(renamed, row)),
  ];
  return (source) => edits.reduce((changed, edit) => edit(changed), source);
}
