/** The events of one second, by stream. */
export type Events = Record<string, object[]>;

/** Makes up the input of one demo solution. */
export interface Source {
  solution: string;
  /** Earlier periods. Each item is sent and released by itself, so a later one revises what an earlier one gave. */
  history?: (nowMs: number) => Events[];
  /** What a solution that has had no events gets first. */
  opening?: (nowMs: number) => Events;
  /** Called for one second after another. */
  tick: (nowMs: number) => Events;
}

/** From 0 up to 1. */
export type Random = () => number;

const MODULUS = 2 ** 31 - 1;

/** The Park-Miller generator, since Math.random takes no seed. */
export function seededRandom(seed: number): Random {
  let state = seed;
  return () => (state = (state * 48_271) % MODULUS) / MODULUS;
}

export function between(random: Random, least: number, most: number): number {
  return least + Math.floor(random() * (most - least + 1));
}

export function pick<Item>(random: Random, items: readonly Item[]): Item {
  return items[between(random, 0, items.length - 1)] as Item;
}

/** Swings between -1 and 1. */
export function wave(nowMs: number, periodMinutes: number, phase: number): number {
  return Math.sin((2 * Math.PI * nowMs) / (periodMinutes * 60_000) + phase);
}

export function isoTime(ms: number): string {
  return new Date(ms).toISOString();
}
