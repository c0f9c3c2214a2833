import { getBackendSrv, isFetchError } from '@grafana/runtime';
import { lastValueFrom } from 'rxjs';

import { IDEMPOTENCY_HEADERS } from '../../engine/model/api/events';
import type { ProblemDocument } from '../../engine/model/api/problem';
import { APP_ID } from '../constants';
import { href, type Parameters, withQuery } from '../navigation/paths';

import type { Action } from './Action';
import { ApiError } from './ApiError';
import { parseJson, parseObject, stringifyJson } from './json';

export { ApiError };

export const RESOURCES = `/api/plugins/${APP_ID}/resources`;

export interface RequestOptions {
  method?: 'GET' | 'POST' | 'PUT' | 'DELETE';
  query?: Parameters;
  headers?: Record<string, string>;
  json?: unknown;
  /** In place of `json`: a body that is sent as it is. */
  body?: { type: string; content: string | Blob };
  /** From `useAction`, for a request that changes something. If its answer is lost, it is sent again under one key. */
  action?: Action;
  /** Hears that the engine had carried it out before this call, and so changed nothing. */
  onReplay?: () => void;
}

/** Calls the engine through the app's backend. `path` is one of the engine's, such as `/v1/status`. */
export function request<Answer = void>(path: string, options?: RequestOptions): Promise<Answer> {
  return requestGrafana(`${RESOURCES}${path}`, options);
}

/** The browser saves this straight to a file, so an export of any size stays out of the page's memory. */
export function downloadHref(path: string, query: Parameters): string {
  return href(withQuery(`${RESOURCES}${path}`, query));
}

export function requestGrafana<Answer = void>(url: string, options: RequestOptions = {}): Promise<Answer> {
  const { action, headers, onReplay } = options;
  const attempt = (key: string, isRepeat: boolean): Promise<Answer> =>
    fetchOnce(url, {
      ...options,
      headers: { ...headers, [IDEMPOTENCY_HEADERS.key]: key },
      onReplay: isRepeat ? undefined : onReplay,
    });
  return action ? action.send(attempt) : fetchOnce(url, options);
}

async function fetchOnce<Answer>(url: string, options: RequestOptions): Promise<Answer> {
  const { method = 'GET', query, headers, json } = options;
  const body = json === undefined ? options.body : { type: 'application/json', content: stringifyJson(json) };
  const response = await lastValueFrom(
    getBackendSrv().fetch<string>({
      url: withQuery(url, query),
      method,
      headers: { ...headers, ...(body && { 'content-type': body.type }) },
      data: body?.content,
      // Grafana's own parsing would round long numbers.
      responseType: 'text',
      showErrorAlert: false,
      showSuccessAlert: false,
    })
  ).catch((failure: unknown) => {
    throw errorOf(failure);
  });
  if (response.headers.has(IDEMPOTENCY_HEADERS.replayed)) {
    options.onReplay?.();
  }
  try {
    return (response.status === 204 ? undefined : parseJson(response.data)) as Answer;
  } catch {
    // The status is passed on before the body, which can then break off.
    throw new ApiError(502, 'The answer was cut off, or is not JSON.');
  }
}

/** The engine refuses with a problem document, and Grafana with a `message`. Both arrive as text, in `message`. */
function errorOf(failure: unknown): ApiError {
  if (!isFetchError<{ message?: string }>(failure) || failure.status <= 0) {
    return new ApiError(0, 'Grafana did not answer.');
  }
  const body: Partial<ProblemDocument> & { message?: string } = parseObject(failure.data.message ?? '') ?? {};
  if (body.message === 'Plugin unavailable') {
    return new ApiError(503, "Weir's backend is not running. Grafana's log says why.");
  }
  const message = body.detail ?? body.message ?? `The answer had status ${failure.status}, and gave no reason.`;
  return new ApiError(failure.status, message, body.detail === undefined ? undefined : body);
}
