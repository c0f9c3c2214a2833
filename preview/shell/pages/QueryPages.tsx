import type { ReactElement } from 'react';
import { Route, Routes } from 'react-router';

import { installQueryServices } from '../scenes/install';

import { AlertRulePage } from './AlertRulePage';
import { DashboardPage } from './DashboardPage';
import { ExplorePage } from './ExplorePage';

installQueryServices();

/** The pages that run the data source's queries. They load apart from the rest, and Scenes with them. */
export default function QueryPages(): ReactElement {
  return (
    <Routes>
      <Route path="/explore" element={<ExplorePage />} />
      <Route path="/d/:uid?/:slug?" element={<DashboardPage />} />
      <Route path="/alerting/new" element={<AlertRulePage />} />
      <Route path="/alerting/:uid/edit" element={<AlertRulePage />} />
    </Routes>
  );
}
