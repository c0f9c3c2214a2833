import { css, cx } from '@emotion/css';
import { ThemeContext } from '@grafana/data';
import { config, locationService, LocationServiceProvider } from '@grafana/runtime';
import { ErrorBoundaryAlert, GlobalStyles, PortalContainer } from '@grafana/ui';
import { lazy, type ReactElement, Suspense, useLayoutEffect, useState } from 'react';
import { Route, Router, Routes } from 'react-router';

import { APP_PAGE, APP_SETTINGS_PAGE } from '../addresses';

import { AppPage, AppSettingsPage } from './pages/AppPages';
import { DataSourceSettingsPage } from './pages/DataSourceSettingsPage';
import { Toasts } from './Toasts';
import { TopBar } from './TopBar';

const QueryPages = lazy(() => import('./pages/QueryPages'));

const history = locationService.getHistory();
const layout = css({ display: 'flex', flexDirection: 'column', minHeight: '100vh' });

export function Shell(): ReactElement {
  const [location, setLocation] = useState(history.location);
  useLayoutEffect(() => history.listen(setLocation), []);
  return (
    <ThemeContext.Provider value={config.theme2}>
      <GlobalStyles />
      <LocationServiceProvider service={locationService}>
        <Router location={location} navigator={history}>
          <div className={cx('main-view', layout)}>
            <TopBar />
            <ErrorBoundaryAlert dependencies={[location.pathname]}>
              <Routes>
                <Route path={`${APP_PAGE}/*`} element={<AppPage />} />
                <Route path={APP_SETTINGS_PAGE} element={<AppSettingsPage />} />
                <Route path="/connections/datasources/edit/:uid" element={<DataSourceSettingsPage />} />
                <Route
                  path="*"
                  element={
                    <Suspense>
                      <QueryPages />
                    </Suspense>
                  }
                />
              </Routes>
            </ErrorBoundaryAlert>
          </div>
          <Toasts />
          <PortalContainer />
        </Router>
      </LocationServiceProvider>
    </ThemeContext.Provider>
  );
}
