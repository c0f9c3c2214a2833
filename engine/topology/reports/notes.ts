import type { Row } from '../../state/journal';
import { JournaledMap } from '../../state/journaled-map';
import { detach } from '../../values/grouping';
import type { Stored } from '../../values/stored';

import type { Revision } from './report';

/** A dismissal never reaches the topology, so it forgets the oldest rejections beyond this many. */
const MAX_REJECTED = 100_000;
const FORGOTTEN_AT_ONCE = 1000;

/** No row of a table begins with a number. */
type NoteRow = readonly [map: number, entries: Stored];

/** A key whose report has been taken back, and for which the stored results may have another. */
export interface Vacancy {
  table: string;
  key: string;
  /** The time of that report. */
  timeMs: number;
}

/** What a topology stores beside its reports, in the same log. */
export class Notes {
  /** By the key of each result that the topology has rejected, the latest revision that has come. A part goes by its id. */
  readonly rejected = new JournaledMap<number>('');
  /** The state of the latest fill, which only the service that runs it reads. */
  readonly fill = new JournaledMap<string>('');
  private readonly vacant = new JournaledMap<number>('');
  private readonly maps = [this.vacant, this.rejected, this.fill];

  get size(): number {
    return this.maps.reduce((sum, { size }) => sum + size, 0);
  }

  get bytes(): number {
    return this.maps.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  get vacancyCount(): number {
    return this.vacant.size;
  }

  *vacancies(): Generator<Vacancy> {
    for (const [id, timeMs] of this.vacant.entries() as Iterable<[string, number]>) {
      yield { table: id.slice(0, id.indexOf('/')), key: id.slice(id.indexOf('/') + 1), timeMs };
    }
  }

  vacancyAt(table: string, key: string): number | undefined {
    return this.vacant.get(`${table}/${key}`);
  }

  setVacancy(table: string, key: string, timeMs: number | undefined): void {
    const id = `${table}/${key}`;
    return timeMs === undefined ? this.vacant.delete(id) : this.vacant.set(detach(id), timeMs);
  }

  noteRejection({ key, number }: Revision): void {
    this.rejected.set(key, number);
    if (this.rejected.size > MAX_REJECTED + FORGOTTEN_AT_ONCE) {
      for (const [oldest] of this.rejected.entries()) {
        if (this.rejected.size <= MAX_REJECTED) {
          break;
        }
        this.rejected.delete(oldest);
      }
    }
  }

  takeChanges(): Row[] {
    return this.maps.flatMap((map, index) => map.takeChanges().map((row) => tagged(index, row)));
  }

  *snapshot(): Generator<Row> {
    for (const [index, map] of this.maps.entries()) {
      const rows = map.snapshot();
      for (let next = rows.next(); !next.done && map.size > 0; next = rows.next()) {
        yield tagged(index, next.value);
      }
    }
  }

  /** Returns how many entries the row had, or nothing if it is a table's. */
  replay(content: Stored): number | undefined {
    const [index, entries] = content as NoteRow;
    return typeof index === 'number' ? this.maps[index]?.replay(entries) : undefined;
  }

  recovered(): void {
    this.maps.forEach((map) => map.recovered(0));
  }
}

function tagged(index: number, { content, entries }: Row): Row {
  return { content: [index, content] satisfies NoteRow, entries };
}
