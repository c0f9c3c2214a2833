import type { Store } from '../store/store';

/** Calls back before each block that is read from the store, and waits for that. */
export function watchBlocks(store: Store, onBlock: () => unknown) {
  const blocks = store.blocks.bind(store);
  store.blocks = async function* (...query) {
    for await (const block of blocks(...query)) {
      await onBlock();
      yield block;
    }
  };
}
