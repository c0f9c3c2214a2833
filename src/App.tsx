import type { ReactElement } from 'react';
import { Navigate, Route, Routes } from 'react-router';

import { DataProvider } from './data/DataProvider';
import { paths } from './navigation/paths';
import { NewSolutionPage } from './pages/builder/NewSolutionPage';
import { SameEngine } from './pages/SameEngine';
import { SolutionPage } from './pages/solution/SolutionPage';
import { SolutionsPage } from './pages/solutions/SolutionsPage';

export function App(): ReactElement {
  return (
    <DataProvider>
      <SameEngine>
        <Routes>
          <Route path="solutions" element={<SolutionsPage />} />
          <Route path="solutions/:solution/:tab?" element={<SolutionPage />} />
          <Route path="new" element={<NewSolutionPage />} />
          <Route path="*" element={<Navigate to={paths.solutions} replace />} />
        </Routes>
      </SameEngine>
    </DataProvider>
  );
}
