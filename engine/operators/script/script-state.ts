import type { Codec } from '../../sessions/session';

/** In place of a timeout that has passed without a working call of onTimeout. */
export const OWED = -Infinity;

/** Format 1 stored a pause of the hook as the session's own failure, and dropped its timeout. */
const STRANDED = 'onTimeout is paused';

export interface ScriptState {
  /** `session.data`, as JSON. */
  data: string;
  timeoutMs: number | null;
  error: string | null;
  /** How many records it has given; this numbers their ids. */
  emitted: number;
}

export const codec: Codec<ScriptState> = {
  slots: 4,
  save: ({ data, timeoutMs, error, emitted }) => [data, timeoutMs, error, emitted],
  load(saved) {
    const [data, timeoutMs, error, emitted] = saved as [string, number | null, string | null, number];
    return error?.startsWith(STRANDED)
      ? { data, timeoutMs: timeoutMs ?? OWED, error: null, emitted }
      : { data, timeoutMs, error, emitted };
  },
};
