import type { Frame } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import { type AdHocFilters, labelTestOf } from '../ad-hoc';
import { chooser } from '../filters';
import { filterColumn, tableFrames, textColumn, timeColumn } from '../frames/table';
import type { QueryContext } from '../view';

const TEXT_COLUMNS = ['solution', 'stream', 'name', 'direction', 'kind', 'state'] as const;

export async function connectors(
  query: Query<'connectors'>,
  { engine }: QueryContext,
  adHoc: AdHocFilters
): Promise<Frame[]> {
  const takesStream = chooser(query.streams);
  // Metrics call the name `connector`.
  const passes = labelTestOf(adHoc.take([...TEXT_COLUMNS, 'connector']));
  const rows = engine
    .solutionNames()
    .filter(chooser(query.solutions))
    .flatMap((solution) => engine.solution(solution).connectors.map((status) => ({ solution, ...status })))
    .filter(({ stream }) => takesStream(stream))
    .filter((row) =>
      passes({ ...Object.fromEntries(TEXT_COLUMNS.map((key) => [key, row[key]])), connector: row.name })
    );
  const texts = TEXT_COLUMNS.map((key) =>
    filterColumn(
      key,
      rows.map((row) => row[key])
    )
  );
  const errors = rows.map(({ lastError }) => lastError?.message);
  const errorTimes = rows.map(({ lastError }) => lastError && Date.parse(lastError.at));
  return tableFrames(
    'connectors',
    [
      ...texts,
      { name: 'lag', type: 'number', nullable: true, values: rows.map(({ lag }) => lag) },
      { name: 'refused', type: 'number', nullable: false, values: rows.map(({ refused }) => refused) },
      textColumn('lastError', errors),
      timeColumn('lastErrorAt', errorTimes),
    ],
    []
  );
}
