import { QueryCache, QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { type ReactElement, type ReactNode, useState } from 'react';

import type { ApiError } from './request';

declare module '@tanstack/react-query' {
  interface Register {
    defaultError: ApiError;
  }
}

function createClient(): QueryClient {
  // Once a read that failed in an outage is answered, the others are repeated. Their alert would no longer be true.
  const unanswered = new WeakSet<object>();
  const queryCache = new QueryCache({
    onError: (error, query) => void (error.engineIsDown && unanswered.add(query)),
    onSuccess(_, query) {
      if (unanswered.delete(query)) {
        void client.refetchQueries(
          { type: 'active', predicate: (other) => unanswered.has(other) },
          { cancelRefetch: false }
        );
      }
    },
  });
  const client: QueryClient = new QueryClient({
    queryCache,
    defaultOptions: {
      // A failure shows at once, with a button to try again. Grafana may well be reachable with no internet.
      queries: { retry: false, refetchOnWindowFocus: false, networkMode: 'always' },
      mutations: { networkMode: 'always' },
    },
  });
  return client;
}

export function DataProvider({ children }: { children: ReactNode }): ReactElement {
  const [client] = useState(createClient);
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}
