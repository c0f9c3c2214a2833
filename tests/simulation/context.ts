import { tmpdir } from 'node:os';

import { pino } from 'pino';

import { DEFAULT_SETTINGS } from '../../engine/model/settings';
import { MemoryBudget } from '../../engine/partition/memory/budget';
import { Keys } from '../../engine/partition/secret-keys';
import { spillSpaceIn } from '../../engine/partition/spill-files';

import { INJECTED_FAULT } from './faulty-store';

const SILENT = pino({ level: 'silent' });
const KEYS = new Keys('simulation');

/** What a runtime is built on. `errors` gets what it logs, other than the faults that it was given. */
export function contextOf({ settings: given, ...parts }, errors: Error[]) {
  const log = Object.create(SILENT);
  log.error = ({ err }) => String(err?.message).includes(INJECTED_FAULT) || errors.push(err);
  const settings = { ...DEFAULT_SETTINGS, diskReserveMb: 0, ...given };
  const spillSpace = spillSpaceIn(tmpdir(), settings, (message) => errors.push(new Error(message)));
  return { ...parts, keys: KEYS, log, settings, spillSpace, memory: new MemoryBudget(settings) };
}
