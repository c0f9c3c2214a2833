import { Box, Button, LinkButton, LoadingBar, Stack, Text } from '@grafana/ui';
import { useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import type { ReactElement, ReactNode } from 'react';

import type { ApiError } from '../data/request';
import { href, paths } from '../navigation/paths';

import { ErrorAlert } from './ErrorAlert';

interface Props<Data> {
  query: UseQueryResult<Data>;
  /** What is loaded, such as "sessions". */
  what: string;
  children: (data: Data) => ReactNode;
}

/** Shows a query's data once it is there. If a refresh fails, the data and any dialog over it stay, under the error. */
export function Loaded<Data>({ query, what, children }: Props<Data>): ReactElement {
  return (
    <>
      {query.isPending && <Loading what={what} />}
      {query.error && <LoadFailure error={query.error} what={what} isStale={query.data !== undefined} />}
      {query.data !== undefined && children(query.data)}
    </>
  );
}

export function Loading({ what }: { what: string }): ReactElement {
  return (
    <Box paddingY={2}>
      <LoadingBar width={600} ariaLabel={`Loading ${what}`} />
      <Text color="secondary">Loading {what}…</Text>
    </Box>
  );
}

interface FailureProps {
  error: ApiError;
  what: string;
  isStale?: boolean;
}

function titleOf({ engineIsDown, status, problem, mayBeDone }: ApiError, what: string): string {
  // The backend's own 502 is for a token that was refused, or an address at which something else answers.
  if (status === 502 && problem && !mayBeDone) {
    return 'The engine cannot be used';
  }
  return engineIsDown ? 'The engine is not answering' : `Could not load ${what}`;
}

/** Several reads of a page often fail together. One alert then names the cause, and Try again repeats them all. */
export function LoadFailure({ error, what, isStale = false }: FailureProps): ReactElement {
  const client = useQueryClient();
  const retry = (): void =>
    void client.refetchQueries({ type: 'active', predicate: (query) => query.state.status === 'error' });
  const brief = (
    <Text color="secondary" italic>
      Could not {isStale ? 'refresh' : 'load'} {what}.
    </Text>
  );

  return (
    <ErrorAlert title={titleOf(error, what)} error={error} brief={brief}>
      {isStale && <div>What is shown below may be out of date.</div>}
      <Stack>
        <Button size="sm" variant="secondary" icon="sync" onClick={retry}>
          Try again
        </Button>
        {error.engineIsDown && (
          <LinkButton size="sm" variant="secondary" icon="cog" href={href(paths.configuration)}>
            Engine settings
          </LinkButton>
        )}
      </Stack>
    </ErrorAlert>
  );
}
