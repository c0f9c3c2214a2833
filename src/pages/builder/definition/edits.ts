import { isSame, listOf, rebased, type Settings, settingsOf, withValue } from './values';

/** A change that can be made again on a newer revision, since it finds its place by names. */
export type Edit = (source: Settings) => Settings;

/** A list of named parts: `{ key: 'streams' }`, or `{ key: 'functions', of: { list: STREAMS, name: 'usage' } }`. */
export interface PartList {
  key: string;
  of?: Part;
}

export interface Part {
  list: PartList;
  name: string;
}

export const STREAMS: PartList = { key: 'streams' };
export const TOPOLOGIES: PartList = { key: 'topologies' };
export const TABLES: PartList = { key: 'tables' };
export const functionsOf = (stream: string): PartList => ({ key: 'functions', of: { list: STREAMS, name: stream } });
export const connectorsOf = (stream: string, direction: 'input' | 'output'): PartList => ({
  key: `${direction}s`,
  of: { list: STREAMS, name: stream },
});
export const kpisOf = (topology: string): PartList => ({ key: 'kpis', of: { list: TOPOLOGIES, name: topology } });

export function partsOf(source: Settings, { key, of }: PartList): Settings[] {
  return listOf((of ? findPart(source, of) : source)?.[key]).map(settingsOf);
}

export function findPart(source: Settings, { list, name }: Part): Settings | undefined {
  return partsOf(source, list).find((part) => part.name === name);
}

/** Where a part is or would be, as the engine's errors name it: `streams[0].functions[2]`. */
export function pathOf(source: Settings, list: PartList, index: number): string {
  const { key, of } = list;
  const above = of && pathOf(source, of.list, indexOf(partsOf(source, of.list), of.name));
  return `${above ? `${above}.` : ''}${key}[${index}]`;
}

function indexOf(parts: readonly Settings[], name: string): number {
  const index = parts.findIndex((part) => part.name === name);
  if (index < 0) {
    throw new Error(`"${name}" is no longer in the solution.`);
  }
  return index;
}

function editList({ key, of }: PartList, change: (parts: Settings[]) => Settings[]): Edit {
  const edit: Edit = (holder) => {
    const parts = change(listOf(holder[key]).map(settingsOf));
    return withValue(holder, key, parts.length > 0 ? parts : undefined);
  };
  return of ? editPart(of, edit) : edit;
}

export function editPart({ list, name }: Part, edit: Edit): Edit {
  return editList(list, (parts) => {
    const index = indexOf(parts, name);
    return parts.with(index, edit(settingsOf(parts[index])));
  });
}

/** With no part to follow, it comes first. */
function inserted(parts: readonly Settings[], part: Settings, after: string | undefined): Settings[] {
  return parts.toSpliced(after === undefined ? 0 : indexOf(parts, after) + 1, 0, part);
}

export function addPart(list: PartList, part: Settings, after: string | undefined): Edit {
  return editList(list, (parts) => inserted(parts, part, after));
}

export function changePart(part: Part, base: Settings, mine: Settings): Edit {
  return editPart(part, (theirs) => settingsOf(rebased(base, mine, theirs)));
}

export function movePart({ list, name }: Part, after: string | undefined): Edit {
  return editList(list, (parts) => {
    const index = indexOf(parts, name);
    return inserted(parts.toSpliced(index, 1), settingsOf(parts[index]), after);
  });
}

export function removePart({ list, name }: Part): Edit {
  return editList(list, (parts) => parts.toSpliced(indexOf(parts, name), 1));
}

/** Changes a table's `file` settings. A table has an entry only while it has some. */
export function changeTableFile(name: string, base: unknown, mine: unknown): Edit {
  const edit = editList(TABLES, (tables) => {
    const all = tables.some((table) => table.name === name) ? tables : [...tables, { name }];
    return all
      .map((table) => (table.name === name ? withValue(table, 'file', rebased(base, mine, table.file)) : table))
      .filter((table) => table.file !== undefined);
  });
  return (source) => (isSame(base, mine) ? source : edit(source));
}

export function removeTableEntry(name: string): Edit {
  return editList(TABLES, (tables) => tables.filter((table) => table.name !== name));
}

/** `wanted`, or `wanted-2` and so on if that is taken. */
export function freeName(wanted: string, taken: readonly unknown[]): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) {
    name = `${wanted}-${number}`;
  }
  return name;
}
