import { config } from '@grafana/runtime';

import { APP_ID } from '../constants';

export type Parameters = Record<string, string | number | boolean | undefined>;

/** `path` with those of the parameters that have a value. */
export function withQuery(path: string, parameters: Parameters = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if (value !== undefined && value !== '') {
      query.set(name, String(value));
    }
  }
  const text = query.toString();
  return text === '' ? path : `${path}${path.includes('?') ? '&' : '?'}${text}`;
}

const ROOT = `/a/${APP_ID}`;

export const paths = {
  solutions: `${ROOT}/solutions`,
  newSolution: `${ROOT}/new`,
  configuration: `/plugins/${APP_ID}`,
  solution: (name: string, tab = 'aggregation', parameters?: Parameters): string =>
    withQuery(`${ROOT}/solutions/${encodeURIComponent(name)}/${tab}`, parameters),
};

/** For an anchor. Unlike the router, the browser needs the sub-path under which Grafana is served. */
export function href(path: string): string {
  return `${config.appSubUrl}${path}`;
}
