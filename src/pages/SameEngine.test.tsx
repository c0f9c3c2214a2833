import { getDataSourceSrv, setDataSourceSrv } from '@grafana/runtime';
import { screen } from '@testing-library/react';

import { paths } from '../navigation/paths';
import { renderApp } from '../testing/render';
import { page, session } from '../testing/samples';
import { answer } from '../testing/server';

const EAST = { mode: 'external', url: 'http://east:7464' };

function follow(ofSource, ofApp) {
  const getInstanceSettings = (uid) => (uid === 'east' ? { name: 'East', jsonData: ofSource } : undefined);
  setDataSourceSrv({ ...getDataSourceSrv(), getInstanceSettings } as never);
  answer('settings', { enabled: true, pinned: true, jsonData: ofApp });
  const lists = answer('sessions', { ...page(session()), total: 1 });
  return { lists, ...renderApp(paths.solution('airline', 'inspect', { stream: 'flights', datasource: 'east' })) };
}

test("a link from another engine's data source shows no sessions until the user asks for them", async () => {
  const { user, lists, query } = follow(EAST, null);
  await screen.findByText('The data source East uses http://east:7464, and these pages show the bundled engine.');
  expect(lists).toEqual([]);

  await user.click(screen.getByRole('button', { name: "Open it on the app's engine" }));
  await screen.findByRole('table', { name: 'Sessions' });
  expect(query()).toEqual({ stream: 'flights' });
});

test.each([
  [{}, { mode: 'bundled' }],
  [EAST, { ...EAST, url: `${EAST.url}/` }],
])('a link from %j opens at once in an app on %j', async (ofSource, ofApp) => {
  follow(ofSource, ofApp);
  expect(await screen.findByRole('table', { name: 'Sessions' })).toBeInTheDocument();
});
