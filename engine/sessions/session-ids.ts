export type { Run } from './table/session-ids';
