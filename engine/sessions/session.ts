export type { Session } from './table/session';
