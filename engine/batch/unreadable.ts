import type { Fields } from '../values/value';

/** A row or line that is no event. It is rejected alone, and kept as text. */
export class Unreadable {
  constructor(
    readonly text: string,
    readonly reason: string
  ) {}
}

/** What one request, or one slice of a file, brings to a stream. */
export type WholeEvents = ReadonlyArray<Fields | Unreadable>;
