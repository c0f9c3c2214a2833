import { screen } from '@testing-library/react';
import { parse } from 'yaml';

import { forgetRemembered } from '../../../data/remembered';
import { paths } from '../../../navigation/paths';
import { findDialog, renderApp } from '../../../testing/render';
import { solution, status } from '../../../testing/samples';
import { answer, problem } from '../../../testing/server';

// Loaded here, so that compiling it does not count against the first test.
import '../streams/StreamsTab';

const STREAM = '/v1/solutions/airline/streams/Fl%C3%BCge%202.0';
const LABEL = 'weir_airline_Flufcge_2_0';

beforeEach(() => {
  forgetRemembered('airline');
  answer('source', solution({ yaml: 'name: airline\nstreams:\n  - name: Flüge 2.0\n' }));
});

async function open() {
  const { user } = renderApp(paths.solution('airline', 'streams'));
  await user.click(await screen.findByRole('button', { name: 'Send events' }));
  const dialog = await findDialog('Send events to Flüge 2.0');
  const writeText = jest.spyOn(navigator.clipboard, 'writeText');
  const copied = async (sender: string) => {
    await user.click(dialog.getByRole('tab', { name: sender }));
    await user.click(await dialog.findByRole('button', { name: 'Copy' }));
    return writeText.mock.lastCall?.[0] ?? '';
  };
  return { user, dialog, copied };
}

test('each sender gets its own route, and reads the token in its own way', async () => {
  const { copied } = await open();
  const url = `http://127.0.0.1:7464${STREAM}`;

  expect(await copied('curl')).toContain(`--url '${url}/events'`);
  expect(parse(await copied('Prometheus')).remote_write).toMatchObject([
    { url: `${url}/prometheus/write`, authorization: { credentials_file: 'weir.token' } },
  ]);
  const alloy = await copied('Alloy');
  expect(alloy).toContain(`prometheus.remote_write "${LABEL}" {`);
  expect(alloy).toContain(`= "${url}/prometheus/write"`);
  const { exporters, service } = parse(await copied('OpenTelemetry'));
  expect(exporters).toEqual({
    [service.pipelines[`metrics/${LABEL}`].exporters[0]]: {
      endpoint: `${url}/otlp`,
      headers: { Authorization: 'Bearer ${env:WEIR_TOKEN}' },
      retry_on_failure: { max_elapsed_time: '0s' },
    },
  });
  expect(await copied('Telegraf')).toContain(`urls = ["${url}/influx"]\n  token = "\${WEIR_TOKEN}"`);
});

test('an external engine is reached by the address that Grafana has for it', async () => {
  answer('status', status({ url: 'http://0.0.0.0:7464' }));
  answer('settings', { jsonData: { mode: 'external', url: 'https://weir.example/' } });
  const { copied } = await open();
  expect(await copied('Telegraf')).toContain(`"https://weir.example${STREAM}/influx"`);
});

test("the engine's own address serves if Grafana's settings cannot be read", async () => {
  answer('settings', problem(403, 'Forbidden'));
  const { copied } = await open();
  expect(await copied('Telegraf')).toContain(`"http://127.0.0.1:7464${STREAM}/influx"`);
});

test('a loopback address is pointed out, and can be corrected', async () => {
  const { user, dialog, copied } = await open();
  await dialog.findByText(/needs another address/);
  const address = dialog.getByRole('textbox', { name: /Engine address/ });

  await user.clear(address);
  await user.paste('weir.example');
  expect(dialog.getByRole('alert').textContent).toMatch(/^Give an address such as/);
  expect(dialog.queryByRole('button', { name: 'Copy' })).toBeNull();

  await user.clear(address);
  await user.paste('https://weir.example:8443');
  await user.keyboard('{Enter}');
  expect(await copied('Alloy')).toContain(`"https://weir.example:8443${STREAM}/prometheus/write"`);
  expect(dialog.queryByText(/needs another address/)).toBeNull();
});

test('warns if the stream reads its time from a field that the sender does not fill', async () => {
  answer('source', solution({ yaml: 'name: airline\nstreams:\n  - { name: Flüge 2.0, time: { field: ts } }\n' }));
  answer('fields', { fields: [], reads: ['ts'] });
  const { dialog, copied } = await open();
  await copied('curl');
  expect(dialog.queryByText(/rejects events without/)).toBeNull();
  await copied('Telegraf');
  expect(dialog.getByText(/rejects events without "ts"/).textContent).toContain('set its time field to "time"');
});
