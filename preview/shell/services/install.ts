import { EventBusSrv, type GrafanaConfig, locationUtil, setTimeZoneResolver } from '@grafana/data';
import { config, locationService, setAppEvents, setBackendSrv, setDataSourceSrv } from '@grafana/runtime';

import { backendSrv } from './backendSrv';
import { dataSourceSrv } from './dataSourceSrv';
import { shareModules } from './modules';

/** Sets up what Grafana has ready before it loads a plugin. */
export async function installServices(): Promise<void> {
  setAppEvents(new EventBusSrv());
  setBackendSrv(backendSrv);
  setDataSourceSrv(dataSourceSrv);
  setTimeZoneResolver(() => config.bootData.user.timezone);
  locationUtil.initialize({
    config: config as unknown as GrafanaConfig,
    getTimeRangeForUrl: () => ({ from: 'now-1h', to: 'now' }),
    getVariablesUrlParams: () => ({}),
  });
  shareModules();
  document.addEventListener('click', followLinkInPlace);

  Object.assign(window, { MonacoEnvironment: { getWorker: startMonacoWorker } });
  await dataSourceSrv.reload();
}

/** Grafana supplies Monaco's workers, and starts each from a blob that imports it. */
function startMonacoWorker(_: string, language: string): Worker {
  const name = ['json', 'javascript'].includes(language) ? language : 'editor';
  const script = new Blob([`import '${location.origin}/public/build/${name}.worker.js';`], { type: 'text/javascript' });
  return new Worker(URL.createObjectURL(script), { type: 'module' });
}

function followLinkInPlace(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest('a') : null;
  const isPlainClick = !event.defaultPrevented && !event.ctrlKey && !event.metaKey && !event.shiftKey;
  if (link?.href.startsWith(`${location.origin}/`) && isPlainClick && !link.target && !link.hasAttribute('download')) {
    event.preventDefault();
    locationService.push(link.pathname + link.search + link.hash);
  }
}
