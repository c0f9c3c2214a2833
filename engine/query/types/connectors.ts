import type { Frame } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import { chooser } from '../filters';
import { tableFrames, textColumn, timeColumn } from '../frames/table';
import type { QueryContext } from '../view';

export async function connectors(query: Query<'connectors'>, { engine }: QueryContext): Promise<Frame[]> {
  const takesStream = chooser(query.streams);
  const rows = engine
    .solutionNames()
    .filter(chooser(query.solutions))
    .flatMap((solution) => engine.solution(solution).connectors.map((status) => ({ solution, ...status })))
    .filter(({ stream }) => takesStream(stream));
  const texts = (['solution', 'stream', 'name', 'direction', 'kind', 'state'] as const).map((key) =>
    textColumn(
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
