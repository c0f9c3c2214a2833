import { batchOf, withRows } from '../../../batch/batch';
import { Faults } from '../../../batch/faults';
import { HOUR_MS } from '../../../model/duration';
import { Keys } from '../../../state/keys';
import { msToNanos } from '../../../time/instant';
import type { Intake } from '../../../topology/reports/intake';
import { KeySlots, NO_SLOT } from '../../../topology/reports/key-slots';
import type { Vacancy } from '../../../topology/reports/notes';
import { Grouping } from '../../../values/grouping';
import { Reads } from '../../results/reads';

import { Replay, type RowFilter } from './replay';
import type { FillSite } from './site';
import { whyNotFromResults } from './sources';
import { transfer } from './transfer';

export const VACANCIES_PER_SCAN = 100_000;

/** The result before a withdrawn one is usually near it, so the search widens from there. */
const LOOK_BACK_MS = [2 * HOUR_MS, 50 * HOUR_MS, 1500 * HOUR_MS, Infinity];

/** Gives keys whose result has been withdrawn the newest one that their streams still have, if there is one. */
export async function refill(site: FillSite): Promise<void> {
  const { runtime, hosted, topology } = site;
  const { reports } = topology;
  await site.committed();
  const vacancies: Vacancy[] = [];
  for (const vacancy of reports.notes.vacancies()) {
    if (vacancies.push(vacancy) === VACANCIES_PER_SCAN) {
      break;
    }
  }
  const usable = reports.intakes.filter((intake) => !whyNotFromResults(hosted.solution, intake));
  await Reads.of(runtime.context).within(hosted.record.org, 'Refilling these leaves', async (read) => {
    const replay = new Replay(site, read);
    for (const stream of topology.streams) {
      await search(
        replay,
        stream,
        usable.filter(({ rules }) => rules.feed.stream === stream),
        vacancies
      );
    }
    await transfer(replay, stillVacant(replay, vacancies, usable));
  });
}

async function search(replay: Replay, stream: string, fed: readonly Intake[], vacancies: Vacancy[]): Promise<void> {
  let wanted = vacancies.filter(({ table }) => fed.some((intake) => intake.table.name === table));
  const earliestMs = wanted.reduce((least, { timeMs }) => Math.min(least, timeMs), Infinity);
  // Otherwise a range of time may have only some of a key's groups. And each of several tables needs rows of its own.
  const isInSteps = fed.length === 1 && fed[0]?.rules.feed.isTimedByPeriod;
  let to: bigint | undefined;
  for (const lookBackMs of isInSteps ? LOOK_BACK_MS : [Infinity]) {
    if (wanted.length > 0) {
      const from = lookBackMs === Infinity ? undefined : msToNanos(earliestMs - lookBackMs);
      await replay.scan(stream, { range: { from, to }, filter: filterFor(fed, wanted) });
      wanted = wanted.filter(({ table, key }) => !replay.reports.tableNamed(table)?.get(key));
      to = from;
    }
  }
}

/** Reads only the fields of the keys. */
function filterFor(fed: readonly Intake[], wanted: readonly Vacancy[]): RowFilter {
  const tables = fed.map(({ table: { name }, rules: { feed } }) => {
    const slots = new KeySlots(feed.keyFields);
    wanted.forEach(({ table, key }) => table === name && slots.setScratch(key) && slots.add(slots.scratch, 0));
    return { slots, keys: new Keys(new Grouping(feed.keyFields)) };
  });
  return ({ block, rows }) => {
    if (rows.length === 0) {
      return rows;
    }
    const faults = new Faults();
    block.decode(tables.flatMap(({ slots }) => slots.fields));
    tables.forEach(({ keys }) => keys.read(withRows(batchOf(block), rows), faults));
    const isWanted = (row: number): boolean => tables.some(({ slots, keys }) => slots.find(keys, row) !== NO_SLOT);
    return rows.filter((row) => faults.reasonFor(row) === undefined && isWanted(row));
  };
}

/** Within the commits of a transfer. An operator may have removed a leaf meanwhile, and then it stays away. */
function* stillVacant(replay: Replay, vacancies: readonly Vacancy[], usable: readonly Intake[]): Generator<Vacancy> {
  const { notes } = replay.site.topology.reports;
  for (const vacancy of vacancies) {
    const { table, key } = vacancy;
    if (!usable.some((intake) => intake.table.name === table)) {
      notes.setVacancy(table, key, undefined);
    } else if (notes.vacancyAt(table, key) !== undefined) {
      yield vacancy;
    }
  }
}
