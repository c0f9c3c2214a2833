import { type Layout, RenamedValues } from '../results/renamed-values';
import { RequestFault } from '../values/errors';

function sorted(layout: Layout): Layout {
  return layout.toSorted(([one], [other]) => (one < other ? -1 : 1));
}

/**
 * The layouts that an aggregate's results can have after an edit, but for today's, newest first. Some results are stored
 * again with the names of the day, so each layout also gives that one. Throws a RequestFault if they could be mistaken.
 */
export function pastLayouts(aggregate: string, today: Layout, earlier: readonly Layout[]): Layout[] {
  const renamed = new RenamedValues(today, earlier);
  const converted = earlier.map((layout) => Object.entries(renamed.apply(Object.fromEntries(layout))) as Layout);
  const byText = new Map(
    [today, ...converted, ...earlier].map(sorted).map((layout) => [JSON.stringify(layout), layout])
  );
  const past = [...byText.values()].slice(1);

  const reader = new RenamedValues(today, past);
  const mistaken = new Set(
    past.flatMap((layout) => {
      const [ids, read] = [new Set(layout.map(([, id]) => id)), reader.apply(Object.fromEntries(layout))];
      return today.flatMap(([name, id]) => (ids.has(id) && read[name] !== id ? `"${name}"` : []));
    })
  );
  if (mistaken.size > 0) {
    const names = [...mistaken].join(' and ');
    throw new RequestFault(
      'conflict',
      `Values of ${aggregate} would have swapped their names, so that ${names} could not be found in earlier results. Give one of them a new name.`
    );
  }
  return past;
}
