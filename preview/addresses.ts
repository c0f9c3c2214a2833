import { APP_ID, DATA_SOURCE_UID } from '../src/constants';

export { DATA_SOURCE_UID };

export const APP_PAGE = `/a/${APP_ID}`;
export const APP_SETTINGS_PAGE = `/plugins/${APP_ID}`;
export const APP_API = `/api/plugins/${APP_ID}`;

export const DATA_SOURCE_SETTINGS_PAGE = `/connections/datasources/edit/${DATA_SOURCE_UID}`;
export const DATA_SOURCE_API = `/api/datasources/uid/${DATA_SOURCE_UID}`;

export const DASHBOARDS_API = '/api/preview/dashboards';
