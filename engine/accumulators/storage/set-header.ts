/** The words of the header of a slot's set. */
export const enum SetHeader {
  size,
  /** The address of its hash index: pairs of a key's hash and 1 more than its entry, with linear probing. */
  index,
  /** The address of its entries, which lie in the order of their arrival. */
  entries,
  /** How many words those take. */
  used,
  /** What is not logged yet: the first such entry of a plain set, or the head of a list of changed counts. */
  unlogged,
  /** How often it has begun again with other keys. */
  generation,
  width,
}
