import { type EmbeddedScene, UrlSyncContextProvider } from '@grafana/scenes';
import { type ReactElement, useState } from 'react';

/** Shows a scene, with its time range and variables kept in the URL. */
export function SceneView({ create }: { create: () => EmbeddedScene }): ReactElement {
  const [scene] = useState(create);
  return (
    <UrlSyncContextProvider scene={scene}>
      <scene.Component model={scene} />
    </UrlSyncContextProvider>
  );
}
