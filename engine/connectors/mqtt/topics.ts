import { fieldOfLevel } from '../../model/definition/mqtt-topics';
import { fieldReader } from '../../values/fields';
import type { Fields } from '../../values/value';
import { textOf } from '../deliveries';

const MAX_LEVEL_LENGTH = 200;

/** What would split a level, match others or have the broker hang up. `$` begins the broker's own topics. */
const UNSAFE = /^\$|[%/+#\p{Cc}\p{Noncharacter_Code_Point}]/gu;

/** The subscription for a pattern such as `plant/{pump}/telemetry`. */
export function filterOf(pattern: string): string {
  return pattern
    .split('/')
    .map((level) => (fieldOfLevel(level) === undefined ? level : '+'))
    .join('/');
}

/** Gives the fields that a topic holds, or undefined if it does not match. */
export function topicReader(pattern: string): (topic: string) => Fields | undefined {
  const levels = pattern.split('/');
  const takesRest = levels.at(-1) === '#';
  const wanted = levels.slice(0, takesRest ? -1 : undefined).map((level) => ({ level, field: fieldOfLevel(level) }));
  return (topic) => {
    const parts = topic.split('/');
    const matches =
      (takesRest ? parts.length >= wanted.length : parts.length === wanted.length) &&
      wanted.every(({ level, field }, index) => field !== undefined || level === '+' || level === parts[index]);
    return matches
      ? Object.fromEntries(
          wanted.flatMap(({ field }, index) => (field === undefined ? [] : [[field, parts[index] as string]]))
        )
      : undefined;
  };
}

/** Gives a result's topic. A value always fills exactly one level. */
export function topicWriter(template: string): (result: Fields) => string {
  const writers = template.split('/').map((level): ((result: Fields) => string) => {
    const field = fieldOfLevel(level);
    const read = field === undefined ? undefined : fieldReader(field);
    return (result) =>
      read ? (textOf(read(result)) || 'null').slice(0, MAX_LEVEL_LENGTH).replace(UNSAFE, encodeURIComponent) : level;
  });
  return (result) => writers.map((write) => write(result)).join('/');
}
