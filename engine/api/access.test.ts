import { TestEngine } from '../testing/test-engine';

const as = (token, headers) => ({ authorization: `Bearer ${token}`, ...headers });

test('a refusal says whether the token or its user lacks the role, and the list marks the token in use', async () => {
  const engine = await TestEngine.start();
  const reader = await engine.ok('POST', '/v1/tokens', { name: 'reader', role: 'Viewer' });
  const { token } = await engine.ok('POST', '/v1/tokens', { name: 'grafana', role: 'Admin' });
  const list = async (secret, role) =>
    (await engine.call('GET', '/v1/tokens', undefined, as(secret, { 'x-weir-role': role }))).body;

  expect((await list(reader.token, 'Admin')).detail).toBe(
    'This needs the role Admin, and the token "reader" has Viewer'
  );
  expect((await list(token, 'Editor')).detail).toBe('This needs the role Admin, and you have Editor');
  expect((await list(token, 'Admin')).items.filter(({ inUse }) => inUse)).toMatchObject([{ name: 'grafana' }]);
});
