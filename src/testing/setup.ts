import '@testing-library/jest-dom';
import { configure } from '@testing-library/react';

import './browser';
import { resetGrafana } from './grafana';
import { resetServer, server } from './server';

jest.mock('../pages/builder/CodeArea', () => jest.requireActual('./CodeArea'));

configure({ asyncUtilTimeout: 10_000 });

let faults: string[] = [];

beforeAll(() =>
  server.listen({
    onUnhandledRequest: (request, print) => {
      faults.push(`No route answers ${request.method} ${request.url}`);
      print.error();
    },
  })
);

beforeEach(() => {
  faults = [];
  jest.spyOn(console, 'error').mockImplementation((...parts) => faults.push(parts.join(' ')));
  localStorage.clear();
  resetGrafana();
  resetServer();
});

afterEach(() => expect(faults).toEqual([]));

afterAll(() => server.close());
