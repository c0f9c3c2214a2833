import type { Runtime } from '../../partition/runtime';

/**
 * Copies the store. The sessions that are open may then be released twice, here and after a restore. Both sides are
 * told, so that they give equal results the same id, and different ones another.
 */
export async function backUp(runtime: Runtime): Promise<AsyncIterable<Buffer>> {
  const { store, log } = runtime.context;
  const noted = runtime.run((transaction) => {
    for (const hosted of transaction.state.solutions.values()) {
      transaction.touch(hosted);
      hosted.solution.aggregators.forEach(({ table }) => table.ids.noteCopy());
    }
  });
  // A store that takes no writes needs its backup most, and a restored one also finds out by itself that it is a copy.
  await noted.catch((error: unknown) => log.warn({ err: error }, 'The backup could not be noted in the store'));
  return store.backup();
}
