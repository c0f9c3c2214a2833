import { AppEvents } from '@grafana/data';
import {
  type BackendSrv,
  type BackendSrvRequest,
  type FetchError,
  type FetchResponse,
  getAppEvents,
} from '@grafana/runtime';
import { lastValueFrom, type Observable, throwError } from 'rxjs';
import { fromFetch } from 'rxjs/fetch';

function toFetch<Data>(config: BackendSrvRequest): Observable<FetchResponse<Data>> {
  const url = new URL(config.url, document.baseURI);
  for (const [name, values] of Object.entries(config.params ?? {})) {
    [values].flat().forEach((value) => value !== undefined && url.searchParams.append(name, value));
  }
  const headers = new Headers(config.headers);
  if (config.data !== undefined && !headers.has('content-type')) {
    headers.set('content-type', 'application/json');
  }
  const isRaw = typeof config.data === 'string' || config.data instanceof Blob;
  return fromFetch(url.href, {
    method: config.method,
    headers,
    body: isRaw ? config.data : JSON.stringify(config.data),
    signal: config.abortSignal,
    selector: (response) => settle(response, config),
  });
}

async function settle<Data>(response: Response, config: BackendSrvRequest): Promise<FetchResponse<Data>> {
  const { status, statusText, ok, headers, redirected, type, url } = response;
  const data = await readBody(response, config);
  if (!ok) {
    const error: FetchError = {
      status,
      statusText,
      config,
      data: typeof data === 'string' ? { message: data, error: statusText, response: data } : data,
    };
    announce(AppEvents.alertError.name, error.data, config.showErrorAlert ?? !config.url.includes('api/ds/query'));
    throw error;
  }
  announce(AppEvents.alertSuccess.name, data, config.showSuccessAlert ?? (config.method ?? 'GET') !== 'GET');
  return { data: data as Data, status, statusText, ok, headers, redirected, type, url, config };
}

async function readBody(response: Response, { responseType }: BackendSrvRequest): Promise<unknown> {
  if (responseType === 'blob' || responseType === 'arraybuffer') {
    return responseType === 'blob' ? response.blob() : response.arrayBuffer();
  }
  const isJson = responseType ? responseType === 'json' : response.headers.get('content-type')?.includes('json');
  const text = await response.text();
  return isJson && text !== '' ? JSON.parse(text) : text;
}

/** Grafana shows an answer's `message` by itself, unless the request says not to. */
function announce(type: string, data: unknown, wanted: boolean): void {
  if (wanted && data instanceof Object && 'message' in data) {
    getAppEvents().publish({ type, payload: [data.message] });
  }
}

async function request<Data>(config: BackendSrvRequest): Promise<Data> {
  return (await lastValueFrom(toFetch<Data>(config))).data;
}

export const backendSrv: BackendSrv = {
  fetch: toFetch,
  request,
  datasourceRequest: (config) => lastValueFrom(toFetch(config)),
  get: (url, params, requestId, options) => request({ ...options, method: 'GET', url, params, requestId }),
  post: (url, data, options) => request({ ...options, method: 'POST', url, data }),
  put: (url, data, options) => request({ ...options, method: 'PUT', url, data }),
  patch: (url, data, options) => request({ ...options, method: 'PATCH', url, data }),
  delete: (url, data, options) => request({ ...options, method: 'DELETE', url, data }),
  chunked: () => throwError(() => new Error('The preview does not stream answers.')),
};

/** For the preview's own pages, which show a failure in place, and so want no toast. */
export function read<Data>(url: string): Promise<Data> {
  return request({ url, showErrorAlert: false });
}
