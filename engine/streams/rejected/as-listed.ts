import type { Rejected } from '../../exchange/rejected';
import type { Fields } from '../../values/value';
import type { Stream } from '../stream';

import { indexAfter, streamsSince } from './path';

interface Listed {
  function: string | null;
  event: Fields | string;
  reached?: Fields;
}

/** Gives a result that has waited before this function the value names of today. */
export function dataAt({ steps, output }: Stream, index: number, data: Fields): Fields {
  return (steps[index]?.upstream ?? output).renamedValues.apply(data);
}

/** A rejected event by the names of today. A function that is gone keeps the name that it had. */
export function asListed(stream: Stream, { function: then, functionId, event, item, passed }: Rejected): Listed {
  const name = stream.steps.find(({ id }) => id === functionId)?.name ?? then;
  if (typeof event === 'string') {
    return { function: name, event };
  }
  const reached = dataAt(stream, indexAfter(stream, passed), event);
  if (!item.origin || item.origin.data === event) {
    return { function: name, event: reached };
  }
  const { start, data } = item.origin;
  const [top] = streamsSince(start, stream, item.via);
  return { function: name, event: top ? dataAt(top, indexAfter(top, start.after), data) : data, reached };
}
