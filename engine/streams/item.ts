export type { Turn } from '../exchange/context';
export type { Rejected } from '../exchange/rejected';
