export { APP_ID, DATA_SOURCE_ID } from '../engine/model/plugins';

/** The data source's uid in the provisioning files, and the first choice of the configuration page. */
export const DATA_SOURCE_UID = 'weir';
