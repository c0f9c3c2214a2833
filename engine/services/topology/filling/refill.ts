import type { Intake } from '../../../topology/reports/intake';
import type { Vacancy } from '../../../topology/reports/notes';
import { Reads } from '../../results/reads';

import { Draft } from './draft';
import { search } from './search';
import type { FillSite } from './site';
import { sourceOf } from './sources';
import { transfer } from './transfer';

export const VACANCIES_PER_SCAN = 100_000;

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
  const usable = reports.intakes.filter((intake) => sourceOf(hosted, intake).from === 'results');
  await Reads.of(runtime.context).within(hosted.record.org, 'Refilling these leaves', async (read) => {
    const draft = new Draft(site, read);
    for (const stream of topology.streams) {
      const fed = usable.filter(({ rules }) => rules.feed.stream === stream);
      const own = vacancies.filter(({ table }) => fed.some((intake) => intake.table.name === table));
      const keysOf = (name: string): string[] => own.flatMap(({ table, key }) => (table === name ? key : []));
      const keys = new Map(fed.map(({ table: { name } }) => [name, keysOf(name)]));
      if (own.length > 0) {
        await search(draft, {
          fed,
          keys,
          nearMs: own.reduce((latest, { timeMs }) => Math.max(latest, timeMs), -Infinity),
        });
      }
    }
    await transfer(draft, stillVacant(draft, vacancies, usable));
  });
}

/** Within the commits of a transfer. An operator may have removed a leaf meanwhile, and then it stays away. */
function* stillVacant(draft: Draft, vacancies: readonly Vacancy[], usable: readonly Intake[]): Generator<Vacancy> {
  const { notes } = draft.site.topology.reports;
  for (const vacancy of vacancies) {
    const { table, key } = vacancy;
    if (!usable.some((intake) => intake.table.name === table)) {
      notes.setVacancy(table, key, undefined);
    } else if (notes.vacancyAt(table, key) !== undefined) {
      yield vacancy;
    }
  }
}
