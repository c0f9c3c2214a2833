import { PROJECT_ROOT } from '../../scripts/bundle';

/** What the command line chose. It holds for every suite of a run. */
export interface Options {
  /** The built checkout whose `weir` is measured. */
  checkout: string;
  /** Another one, to measure beside it. */
  against?: string;
  /** The names of the rows to run. By default all. */
  only?: string[];
  /** How many events to time, in place of a row's own number. */
  events?: number;
  /** A folder for CPU profiles. */
  profile?: string;
}

export const options: Options = { checkout: PROJECT_ROOT };

export function chosen<Item extends { name: string }>(items: readonly Item[]): Item[] {
  const names = items.map(({ name }) => name);
  const unknown = options.only?.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new Error(`This suite has no row "${unknown}". It has: ${names.join(', ')}`);
  }
  return items.filter(({ name }) => options.only?.includes(name) ?? true);
}
