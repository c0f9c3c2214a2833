import type { Json, TestEngine } from './test-engine';

export async function flushing(engine: TestEngine, ...events: Json[]) {
  await engine.send(...events);
  await engine.act('flush');
}

/** Every order in which they can arrive. */
export function orders<Item>(items: Item[]): Item[][] {
  return items.length < 2
    ? [items]
    : items.flatMap((item, index) => orders(items.toSpliced(index, 1)).map((rest) => [item, ...rest]));
}
