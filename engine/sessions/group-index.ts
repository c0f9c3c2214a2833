import BTree from 'sorted-btree';

import { KeyTable } from './key-table';

interface Place {
  readonly first: bigint;
  readonly id: number;
}

interface Member extends Place {
  readonly key: string;
}

export type Neighbours<Item> = readonly [atOrBefore: Item | undefined, after: Item | undefined];

const NONE = [undefined, undefined] as const;

function byPlace(one: Place, other: Place): number {
  if (one.first === other.first) {
    return one.id - other.id;
  }
  return one.first < other.first ? -1 : 1;
}

/** The sessions of a group that has several. */
class Several<Item> extends BTree<Place, Item> {
  constructor(readonly key: string) {
    super(undefined, byPlace);
  }
}

/** The sessions of each group, in order of their first event. Most groups have one, which needs no tree. */
export class GroupIndex<Item extends Member> {
  private readonly groups = new KeyTable<Item | Several<Item>>();

  add(item: Item): void {
    const present = this.groups.get(item.key);
    if (present === undefined) {
      this.groups.put(item);
    } else if (present instanceof Several) {
      present.set(item, item);
    } else {
      const tree = new Several<Item>(item.key);
      tree.set(present, present);
      tree.set(item, item);
      this.groups.put(tree);
    }
  }

  remove(item: Item): void {
    const present = this.groups.get(item.key);
    if (present === item) {
      this.groups.delete(item.key);
    } else if (present instanceof Several && present.delete(item) && present.size === 1) {
      present.forEachPair((_, only) => this.groups.put(only));
    }
  }

  /** Keeps the order while `move` changes the item's first event. */
  reorder(item: Item, move: () => void): void {
    const present = this.groups.get(item.key);
    const wasInTree = present instanceof Several && present.delete(item);
    move();
    if (wasInTree) {
      present.set(item, item);
    }
  }

  around(key: string, time: bigint): Neighbours<Item> {
    const present = this.groups.size > 0 ? this.groups.get(key) : undefined;
    if (present === undefined) {
      return NONE;
    }
    if (present instanceof Several) {
      const probe = { first: time, id: Infinity };
      return [present.nextLowerPair(probe)?.[1], present.nextHigherPair(probe)?.[1]];
    }
    return present.first <= time ? [present, undefined] : [undefined, present];
  }

  /** The sessions that events with these keys most likely join. */
  guess(keys: readonly string[]): Item[] {
    return this.groups
      .guess(keys)
      .map((present) => (present instanceof Several ? (present.maxKey() as Item) : present));
  }
}
