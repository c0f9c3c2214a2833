import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

import type { Page } from '../../engine/model/api/common';
import type { ConnectorStatus } from '../../engine/model/api/connectors';
import { SOLUTION, type Served, TARGETS } from '../harness/served';
import { until } from '../harness/until';

import { Total, definitionWith, readingBatches } from './readings';
import type { Interface, Trial } from './trial';

async function connectorOf({ client }: Served): Promise<ConnectorStatus | undefined> {
  return (await client.call<Page<ConnectorStatus>>('GET', `${SOLUTION}/connectors`)).items[0];
}

/** The results are stored before the output is added. Up to `METERS * HOURS`, each reading gives one. */
export function timeOutput(trial: Trial, title: string, count: number, settings: object): Promise<void> {
  return trial.withEngine(definitionWith(), async (served) => {
    await served.send(readingBatches(count));
    await served.client.actOnSessions('bench', 'flush', { targets: TARGETS });
    const outputs = [{ name: 'out', start: 'earliest', ...settings }];
    await trial.time(title, served, count, async () => {
      await served.client.putSolution('bench', definitionWith({ outputs }));
      await until(async () => {
        const output = await connectorOf(served);
        return output?.state === 'running' && output.lag === 0;
      });
    });
  });
}

function webhook(name: string, title: string, large: number, settings: object): Interface {
  return {
    name,
    async run(trial) {
      for (const count of trial.sizes(1000, large)) {
        const total = new Total();
        const receiver = createServer(async (request, response) => {
          [await json(request)].flat().forEach((result) => total.add(result as Parameters<Total['add']>[0]));
          response.end();
        }).listen(0, '127.0.0.1');
        await once(receiver, 'listening');
        const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/usage`;
        await timeOutput(trial, title, count, { webhook: { url, ...settings } }).finally(() => receiver.close());
        total.check(count);
      }
    },
  };
}

export const webhookOfOne = webhook('webhook', 'Webhook, one result a request', 10_000, {});
export const webhookOfMany = webhook('webhook-batch', 'Webhook, 500 results a request', 96_000, { batch: 500 });
