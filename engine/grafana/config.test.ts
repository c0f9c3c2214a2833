import { bundledEngineConfig } from './config';

const pluginDir = '/var/lib/grafana/plugins/weir-aggregation-app';
const configOf = (env) => bundledEngineConfig(env, pluginDir);

test('by default the data lies beside the plugins folder, and the port is on loopback', () => {
  expect(configOf({})).toMatchObject({ dataDir: '/var/lib/grafana/weir', listen: { host: '127.0.0.1', port: 7464 } });
});

test('a key with no value in grafana.ini counts as not set', () => {
  expect(configOf({ GF_PLUGIN_DATA_DIR: '', GF_PLUGIN_PORT: '', GF_PLUGIN_ADMIN_TOKEN: '' })).toEqual(configOf({}));
});

test('the port can be closed, and the engine takes its own settings', () => {
  const config = configOf({ GF_PLUGIN_PORT: 'off', GF_PLUGIN_MAX_SESSIONS: '12' });

  expect(config).toMatchObject({ listen: undefined, settings: { maxSessions: 12 } });
});

test('the secret key and earlier ones can be given', () => {
  const config = configOf({ GF_PLUGIN_SECRET_KEY: 'new', GF_PLUGIN_OLD_SECRET_KEYS: 'old older' });

  expect(config).toMatchObject({ secretKey: 'new', oldSecretKeys: 'old older' });
});

test.each([
  [{ GF_PLUGIN_PORT: 'http' }, /port must be a number/],
  [{ GF_PLUGIN_PORT: '70000' }, /port must be a number/],
  [{ GF_PLUGIN_DATA_DIR: 'data' }, /data_dir must be an absolute path/],
  [{ GF_PLUGIN_DATA_DIR: pluginDir }, /inside the plugin's folder/],
  [{ GF_PLUGIN_DATA_DIR: `${pluginDir}/..data` }, /inside the plugin's folder/],
  [{ GF_PLUGIN_DATA_DIR: `/srv/..${pluginDir}/data` }, /inside the plugin's folder/],
])('%j is refused', (env, cause) => {
  expect(() => configOf(env)).toThrow(cause);
});
