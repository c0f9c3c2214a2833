import type { Dashboard } from '@grafana/schema';
import type { ReactElement } from 'react';
import { Navigate, useParams } from 'react-router';

import { DASHBOARDS_API } from '../../addresses';
import { Await } from '../Await';
import { Page } from '../Page';
import { dashboardScene } from '../scenes/dashboardScene';
import { SceneView } from '../scenes/SceneView';
import { read } from '../services/backendSrv';

function loadDashboards(): Promise<Dashboard[]> {
  return read(DASHBOARDS_API);
}

export function DashboardPage(): ReactElement {
  const { uid } = useParams();
  return (
    <Await load={loadDashboards}>
      {(dashboards) => {
        const dashboard = dashboards.find((candidate) => candidate.uid === uid);
        if (dashboard === undefined) {
          return <Navigate to={`/d/${dashboards[0]?.uid}`} replace />;
        }
        const tabs = dashboards.map((one) => ({
          text: one.title ?? '',
          url: `/d/${one.uid}`,
          active: one.uid === uid,
        }));
        return (
          <Page pageNav={{ text: 'Dashboards', subTitle: dashboard.description, children: tabs }}>
            <SceneView key={uid} create={() => dashboardScene(dashboard)} />
          </Page>
        );
      }}
    </Await>
  );
}
