export { streamsFrom, streamsTo } from '../plan/scope';
