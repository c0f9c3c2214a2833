import { rowsOf } from '../../engine/model/query/editing';
import type { Filter } from '../../engine/model/query/parts';
import { givenSettings, isQueryType, type Setting, type Settings, settingsOf } from '../../engine/model/query/settings';

import { operatorOf } from './operators';
import { QUERY_TEXTS } from './queryTexts';
import type { WeirQuery } from './types';

const LISTED = 3;

const WHAT: Setting[] = ['list', 'field', 'metrics', 'values', 'columns', 'kpis', 'actions'];
const PATH: Setting[] = ['solution', 'solutions', 'stream', 'streams', 'function', 'functions', 'topology', 'level'];

/** One line that tells a query from its neighbours, for a collapsed row and the query history. */
export function displayText(query: WeirQuery): string {
  if (!isQueryType(query.queryType)) {
    return '';
  }
  const settings = settingsOf(query);
  const shown = rowsOf(query).flat();
  const given = givenSettings(query);
  const texts = (names: Setting[]): string[] =>
    names
      .filter((name) => shown.includes(name))
      .map((name) => listed(settings[name]))
      .filter(Boolean);
  const phrase = (lead: string, parts: string[], separator = ' '): string =>
    parts.length > 0 ? `${lead} ${parts.join(separator)}` : '';
  const notes = [
    ...texts((['mode', 'counters', 'reducer'] as const).filter((name) => given.includes(name))),
    phrase('step', texts(['step'])),
    phrase('above', texts(['above'])),
    phrase('below', texts(['below'])),
    phrase(settings.order ?? '', texts(['top'])),
  ].filter(Boolean);

  const what = texts(WHAT).join(' ');
  const details = [
    what,
    phrase(what && 'of', texts(PATH), ' / '),
    phrase('under', texts(['parents'])),
    phrase('for', texts(['keys'])),
    phrase('by', texts(['groupBy'])),
    phrase('containing', texts(['search'])),
    phrase('where', filterTexts(settings), ' and '),
    notes.length > 0 ? `(${notes.join(', ')})` : '',
  ];
  const text = details
    .map((part) => part.trim())
    .filter(Boolean)
    .join(' ');
  return [QUERY_TEXTS[query.queryType].label, text].filter(Boolean).join(': ');
}

function filterTexts({ filters = [], adHocFilters = [] }: Settings): string[] {
  return [filters, adHocFilters]
    .flat()
    .filter((filter: Filter) => listed(filter.values) !== '')
    .map((filter) => `${filter.field} ${operatorOf(filter)} ${listed(filter.values)}`);
}

function listed(value: unknown): string {
  const items = [value ?? []].flat().map((item) => String(item) || '(none)');
  const rest = items.length - LISTED;
  return rest > 1 ? `${items.slice(0, LISTED).join(', ')} and ${rest} more` : items.join(', ');
}
