import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { runToEnd } from '../harness/child';
import { TOKEN, commandOf } from '../harness/served';

import { checkSessions, definitionWith, jsonAt, readingAt, readingBatches } from './readings';
import type { Interface } from './trial';

function* singly(count: number): Generator<Buffer> {
  for (let index = 0; index < count; index += 1) {
    yield Buffer.from(jsonAt(index));
  }
}

export const singleEvents: Interface = {
  name: 'single',
  async run(trial) {
    for (const [lanes, usual, title] of [
      [1, 5000, 'Single events, one client'],
      [64, 50_000, 'Single events, 64 clients'],
    ] as const) {
      const [count = usual] = trial.sizes(usual, usual);
      await trial.withEngine(definitionWith(), async (served) => {
        const sending = { lanes, isKeyed: false, contentType: 'application/json' };
        await trial.time(title, served, count, () => served.send(singly(count), sending));
        await checkSessions(served, count);
      });
    }
  },
};

function csvOf(count: number): string {
  const lines = Array.from({ length: count }, (_, index) => {
    const { meter, site, at, kwh } = readingAt(index);
    return `${at},"${site}",${meter},${kwh}\r\n`;
  });
  return `at,site,meter,kwh\r\n${lines.join('')}`;
}

function sendOf(extension: string, contentOf: (count: number) => string | Buffer): Interface {
  return {
    name: `send-${extension}`,
    async run(trial) {
      for (const count of trial.sizes(100, 500_000)) {
        const file = join(trial.folder, `readings.${extension}`);
        writeFileSync(file, contentOf(count));
        await trial.withEngine(definitionWith(), async (served) => {
          const [command, env] = [commandOf(trial.checkout), { WEIR_URL: served.url, WEIR_TOKEN: TOKEN }];
          await trial.time(`\`weir send\`, ${extension.toUpperCase()}`, served, count, async () => {
            return (await runToEnd([command, 'send', 'bench', file], { env })).cpuSeconds;
          });
          await checkSessions(served, count);
        });
      }
    },
  };
}

export const sendCsv = sendOf('csv', csvOf);
export const sendNdjson = sendOf('ndjson', (count) => Buffer.concat([...readingBatches(count)]));
