import { LoadingPlaceholder } from '@grafana/ui';
import { type ComponentType, lazy, type ReactElement, Suspense } from 'react';

/** A page whose code is fetched when it is first shown. */
export function lazyPage(load: () => Promise<ComponentType>): () => ReactElement {
  const Page = lazy(async () => ({ default: await load() }));
  return function LazyPage() {
    return (
      <Suspense fallback={<LoadingPlaceholder text="Loading…" />}>
        <Page />
      </Suspense>
    );
  };
}
