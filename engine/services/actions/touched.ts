import type { TouchedSessions } from '../../model/api/activity';
import { NAMED_SESSIONS, type SessionName } from '../../model/api/sessions';
import type { SessionFilter } from '../../sessions/selection';
import type { Solution } from '../../solution/solution';
import { excerptOfFields, excerptOfText } from '../../values/excerpt';
import type { Fields } from '../../values/value';

const SHOWN_FILTERS = 5;

interface Target {
  /** The aggregator's state id. */
  owner: string;
  stream: string;
  function: string;
  filters: readonly SessionFilter[];
}

function isEmpty(filter: SessionFilter): boolean {
  return Object.values(filter).every((part) => part === undefined);
}

/** What the activity says of an action's work on one aggregator. */
export function touchedSessions(
  solution: Solution | undefined,
  { owner, stream, function: name, filters }: Target,
  sessions: number,
  named: readonly SessionName[] = []
): TouchedSessions {
  const touched: TouchedSessions = { stream, function: name, sessions };
  if (named.length > 0) {
    touched.named = named.slice(0, NAMED_SESSIONS);
  }
  if (!filters.some(isEmpty) && filters.length > 0) {
    touched.filters = filters.slice(0, SHOWN_FILTERS).map(({ ids, group, start, search, empty }) => ({
      ids: ids?.length,
      group: group && excerptOfFields(group as Fields),
      start,
      search: search && excerptOfText(search),
      empty,
    }));
    touched.moreFilters = Math.max(0, filters.length - SHOWN_FILTERS) || undefined;
  }
  if (touched.named ?? touched.filters) {
    touched.zone = solution?.aggregators.find(({ stateId }) => stateId === owner)?.setup.stream.time.zone;
  }
  return touched;
}
