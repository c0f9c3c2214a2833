import type { Frame, Notice } from '../../model/query/frames';
import { MAX_ROWS } from '../../model/query/limits';
import { detach } from '../../values/grouping';
import { compareValues } from '../../values/numbers';
import { tableFrames, textColumn } from '../frames/table';
import { counted } from '../refusals';
import type { ViewContext } from '../view';

export type Add = (value: string, text?: string) => void;

interface List {
  name: string;
  search: string | undefined;
  /** If not, they keep the order in which they were added. */
  isSorted: boolean;
}

const NO_VALUE = '(none)';
const ENTRY_BYTES = 200;

/** A table of the distinct entries that `fill` adds, as Grafana reads a variable's. */
export async function entryFrames(
  list: List,
  { memory }: ViewContext,
  fill: (add: Add) => Promise<void>
): Promise<Frame[]> {
  const search = list.search?.toLowerCase() ?? '';
  const texts = new Map<string, string>();
  let isCut = false;
  await fill((value, text = value || NO_VALUE) => {
    if (!isCut && !texts.has(value) && (text.toLowerCase().includes(search) || value.toLowerCase().includes(search))) {
      isCut = texts.size >= MAX_ROWS;
      if (!isCut) {
        memory.take(ENTRY_BYTES + 4 * (value.length + text.length));
        texts.set(detach(value), detach(text));
      }
    }
  });

  const values = list.isSorted ? [...texts.keys()].sort(compareValues) : [...texts.keys()];
  const fields = [
    textColumn(
      'text',
      values.map((value) => texts.get(value))
    ),
    textColumn('value', values),
  ];
  const cut: Notice = { severity: 'warning', text: `Showing ${counted(MAX_ROWS)} entries. Search to find the others.` };
  return tableFrames(list.name, fields, isCut ? [cut] : []);
}
