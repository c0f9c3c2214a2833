// Fills a running engine or cluster of format 1 with two solutions: `npx tsx make-late.ts URL ADMIN_TOKEN`. Then stop it, and
// gzip its weir.db as format-1-late.db.gz, or its `pg_dump --inserts` as format-1-late.sql.gz.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { EngineClient } from '../../client/client';

const AGGREGATORS = ['billed/f', 'chained/f', 'chained/g', 'filtered/f', 'unkept/f', 'visits/f', 'monthly/f'];

function toolsFor(client, solution) {
  return {
    definition: readFileSync(join(__dirname, solution === 'late' ? 'late.yaml' : 'edited.txt'), 'utf8'),
    put: (table, body) => client.putTable(solution, table, { body, contentType: 'text/csv' }),
    send: (...events) =>
      client.call('POST', `/v1/solutions/${solution}/streams/usage/events`, {
        json: events.map(([k, v, day = 1]) => ({ k, v, t: `2024-03-0${day}T10:00:00Z` })),
      }),
    async flush(names) {
      for (const [stream, name] of names.map((each) => each.split('/'))) {
        await client.actOnSessions(solution, 'flush', { targets: [{ stream, function: name }] });
      }
    },
  };
}

async function fillEdited(client) {
  const { definition, put, send, flush } = toolsFor(client, 'edited');
  const names = ['reshaped', 'unlike', 'brief', 'feeding', 'windowed'].map((stream) => `${stream}/f`);
  await client.putSolution('edited', definition.replace(/‹.*?›|[«»]/g, ''));
  await put('prices', 'k,customer,price\na,a,1\n');
  await send(['a', 100]);
  await flush([...names, 'renamed/e']);

  await client.putSolution('edited', definition.replace(/«.*?»|[‹›]/g, ''));
  await put('prices', 'k,customer,price\na,a,2\n');
  await send(['a', 20]);
  await flush([...names, 'renamed/f']);
}

async function fillLate(client) {
  const { definition, put, send, flush } = toolsFor(client, 'late');
  const receiver = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
  await once(receiver, 'listening');
  await client.putSolution('late', definition.replace("9/', tokenSecret: absent", `${receiver.address().port}/'`));
  await put('prices', 'k,price\na,0.1\nb,1\nc,1\nd,1\n');
  await put('regions', 'k,region\na,north\nb,south\nd,east\n');
  await send(['a', 12000], ['b', 60], ['c', 500], ['a', 80, 2]);
  await flush(AGGREGATORS);

  await put('prices', 'k,price\na,0.2\nb,1\nc,1\nd,1\n');
  await send(['a', 500], ['b', 60], ['c', 60]);
  await flush(AGGREGATORS);
  while ((await client.call('GET', '/v1/solutions/late/connectors')).items[0].lag > 0) {
    await sleep(100);
  }

  // From here on the output delivers nothing, since its secret does not exist.
  await client.putSolution('late', definition.replace('49 +', '99 +'));
  await send(['a', 100], ['d', 10]);
  await flush(AGGREGATORS.slice(0, -1));
  await send(['b', 5], ['a', 7, 2]);
  await client.actOnSessions('late', 'delete', { targets: [{ stream: 'billed', function: 'f', group: { k: 'a' } }] });
  receiver.close().closeAllConnections();
}

async function main(url, token) {
  const client = new EngineClient({ url, token });
  await fillLate(client);
  await fillEdited(client);
  // Retention takes its turn every ten seconds.
  await sleep(12_000);
  await client.close();
}

void main(...process.argv.slice(2));
