import { CONTENT_TYPES } from '../../decode/format';
import type { Frame } from '../../model/query/frames';
import type { QueryType } from '../../model/query/query';
import { queryAnswerSchema, queryRequestSchema } from '../../model/query/request';
import type { Allowance } from '../../results/allowance';
import { runQuery } from '../../services/results/queries';
import { type Pieces, sendRead } from '../answers';
import { type Routes, operation } from '../route';

const LIGHT_TYPES: readonly QueryType[] = ['metrics', 'annotations'];

const HEADERS = { 'content-type': `${CONTENT_TYPES.json}; charset=utf-8` };

/** Frames are written so many at a time. */
const FRAMES_AT_ONCE = 50;

const CELL_BYTES = 16;

/** A cell is written as text, which is then copied. */
const WRITTEN_CELL_BYTES = 64;

function cellsIn(frames: readonly Frame[]): number {
  return frames.flatMap(({ fields }) => fields).reduce((sum, { values }) => sum + values.length, 0);
}

async function* answerOf(frames: readonly Frame[], memory: Allowance): Pieces {
  memory.take(cellsIn(frames) * CELL_BYTES);
  yield '{"frames":[';
  for (let from = 0; from < frames.length; from += FRAMES_AT_ONCE) {
    const some = frames.slice(from, from + FRAMES_AT_ONCE);
    const bytes = cellsIn(some) * WRITTEN_CELL_BYTES;
    memory.take(bytes);
    yield `${from > 0 ? ',' : ''}${JSON.stringify(some).slice(1, -1)}`;
    memory.give(bytes);
  }
  yield ']}';
}

export const queryRoutes: Routes = (api, services) => {
  api.post(
    '/v1/query',
    {
      schema: {
        ...operation('Viewer', 'Answer the query of a panel, a variable or an alert rule'),
        body: queryRequestSchema,
        response: { 200: queryAnswerSchema },
      },
    },
    ({ caller: { org }, body }, reply) => {
      const lane = LIGHT_TYPES.some((type) => type === body.query.queryType) ? 'light queries' : 'queries';
      return sendRead(
        services.runtime.context,
        reply,
        { org, lane, purpose: 'This query', headers: HEADERS },
        async (read) => answerOf(await runQuery(services, read, body), read.memory)
      );
    }
  );
};
