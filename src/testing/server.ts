import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';

import type { ProblemExtensions } from '../../engine/model/api/problem';
import { parseObject, stringifyJson } from '../data/json';

import { ROUTES } from './routes';

type RouteName = keyof typeof ROUTES;
type AnswerOf<Name extends RouteName> = Exclude<(typeof ROUTES)[Name]['answer'], undefined>;

export interface SeenRequest {
  params: Record<string, unknown>;
  query: Record<string, string>;
  headers: Headers;
  text: string;
  json: Record<string, unknown> | undefined;
}

export const server = setupServer(
  http.get('*.svg', () => HttpResponse.xml('<svg xmlns="http://www.w3.org/2000/svg" />'))
);

/** Sets what a route answers from now on, and gives the list to which its requests are added. */
export function answer<Name extends RouteName>(
  name: Name,
  reply: AnswerOf<Name> | Response | ((request: SeenRequest) => AnswerOf<Name> | Response)
): SeenRequest[] {
  const { method, path, isDryRun } = ROUTES[name];
  const seen: SeenRequest[] = [];
  server.use(
    http[method](path, async ({ request, params }) => {
      const query = Object.fromEntries(new URL(request.url).searchParams);
      if ((query.dryRun === 'true') !== isDryRun) {
        return undefined;
      }
      const text = await request.text();
      const received = { params: { ...params }, query, headers: request.headers, text, json: parseObject(text) };
      seen.push(received);
      const body = typeof reply === 'function' ? reply(received) : reply;
      if (body instanceof Response) {
        return body.clone();
      }
      return body === null ? new HttpResponse(null, { status: 204 }) : HttpResponse.text(stringifyJson(body));
    })
  );
  return seen;
}

export function problem(status: number, detail: string, extensions: ProblemExtensions = {}): Response {
  return HttpResponse.json({ type: 'about:blank', title: 'Refused', status, detail, ...extensions }, { status });
}

export function resetServer() {
  server.resetHandlers();
  for (const name of Object.keys(ROUTES) as RouteName[]) {
    if (ROUTES[name].answer !== undefined) {
      answer(name, ROUTES[name].answer);
    }
  }
}
