/** Which item of an event's list a row is, from 1: `2/5`. After a second `unnest`, `2/5 1/3`. */
export type Nth = string;

/** `place` is from 0. */
export function nthWithin(outer: Nth | undefined, place: number, length: number): Nth {
  return `${outer === undefined ? '' : `${outer} `}${place + 1}/${length}`;
}

/** The whole event, as undefined, and each item down to this one. */
export function enclosing(nth: Nth | undefined): Array<Nth | undefined> {
  const parts = nth?.split(' ') ?? [];
  return [undefined, ...parts.map((_, depth) => parts.slice(0, depth + 1).join(' '))];
}

/** Whether these items, of which none lies in another, are all that their event has. */
export function areAll(items: Iterable<Nth>): boolean {
  const shareOf = (nth: Nth): number => nth.split(' ').reduce((share, part) => share / Number(part.split('/')[1]), 1);
  return Array.from(items, shareOf).reduce((sum, share) => sum + share, 0) > 1 - 1e-11;
}
