import type { Entry, RowLayout } from '../state/journaled';

import { type SavedSessions, idsOf, saveSessions } from './saved-sessions';
import { type Codec, Session } from './session';

/** An entry on its way to the log: a session, or something that its ids are made from. */
export type Logged = Session | number | string;

/** An entry on its way back. Most sessions in a log are outdated, so only their place is given. */
export type Recovered = readonly [sessions: SavedSessions, index: number] | number | string;

/** What is no session comes first, so that a tombstone stays before the undone session that follows it. */
type Row = readonly [others: readonly Entry[], sessions: SavedSessions];

export function layoutOf(codec: Codec<unknown>): RowLayout<Logged> {
  return {
    save(entries): Row {
      const others: Entry[] = [];
      const sessions: Session[] = [];
      for (const entry of entries) {
        if (entry[1] instanceof Session) {
          sessions.push(entry[1]);
        } else {
          others.push(entry as Entry);
        }
      }
      return [others, saveSessions(sessions, codec)];
    },
    load(row) {
      const [others, sessions] = row as Row;
      return others.concat(idsOf(sessions).map((id, index): Entry<Recovered> => [id, [sessions, index]]));
    },
  };
}
