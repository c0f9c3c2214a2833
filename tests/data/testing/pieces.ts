import { readFileSync } from 'node:fs';
import path from 'node:path';

import { jsonLines, tempFolder } from '../../processes/testing/command';
import { serveEngine } from '../../processes/testing/engine';
import { Random } from '../../simulation/random';

import { dataFile, definitionFile } from './ways';

/** The files that hold a file's rows between them, shuffled. */
export function shuffledPieces(name, count) {
  const [header, ...rows] = readFileSync(dataFile(name), 'utf8').trimEnd().split('\n');
  const random = new Random(count);
  const shuffled = rows.map((row) => [random.below(2 ** 30), row]).sort(([one], [other]) => one - other);
  const pieces = Array.from({ length: count }, (_, piece) => [
    `${piece}.csv`,
    [header, ...shuffled.filter((_, at) => at % count === piece).map(([, row]) => row)].join('\n'),
  ]);
  const folder = tempFolder(Object.fromEntries(pieces));
  return pieces.map(([file]) => path.join(folder, file));
}

/** An engine that has had each file as a backfill of its own, and a `kill -9` half way. */
export async function backfilledEngine({ name, solution, stream }, files) {
  const engine = await serveEngine();
  expect(await engine.weir(['apply', definitionFile(name)])).toMatchObject({ code: 0 });
  let rejected = 0;
  for (const [index, file] of files.entries()) {
    if (index === files.length >> 1) {
      await engine.restart();
    }
    const { code, stderr } = await engine.weir(['send', solution, file, '--stream', stream, '--backfill']);
    expect({ code, stderr }).not.toMatchObject({ code: 1 });
    rejected += Number(/Rejected (\d+) event/.exec(stderr)?.[1] ?? 0);
  }
  const resultsOf = async (of) => jsonLines((await engine.weir(['results', solution, '--stream', of])).stdout);
  return { rejected, resultsOf };
}
