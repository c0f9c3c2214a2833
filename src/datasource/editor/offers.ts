import type { TimeRange } from '@grafana/data';
import { getTemplateSrv } from '@grafana/runtime';
import type { ComboboxOption } from '@grafana/ui';

import type { ChoiceSubject } from '../../../engine/model/query/choices';
import type { Patch } from '../../../engine/model/query/editing';
import type { Settings } from '../../../engine/model/query/settings';
import { matching } from '../../components/inputs/options';
import { askChoices } from '../choices';
import type { DataSource } from '../types';

export type LoadOptions = (search: string) => Promise<ComboboxOption[]>;

/** What the settings of one query can be. */
export interface Offers {
  /** The dashboard's. */
  variables: ComboboxOption[];
  /** What the engine has and the query accepts, and then the variables. */
  names(of: ChoiceSubject, about?: Patch): LoadOptions;
  /** Those of a fixed set that the query accepts. All of them while the engine cannot tell. */
  among(of: ChoiceSubject, options: ComboboxOption[]): LoadOptions;
}

interface Editing {
  dataSource: DataSource;
  settings: Settings;
  range: TimeRange | undefined;
  isForAlert: boolean;
}

export function offersOf({ dataSource, settings, range, isForAlert }: Editing): Offers {
  // A rule has no variables, whatever dashboard was open before.
  const variables = (isForAlert ? [] : getTemplateSrv().getVariables())
    .filter(({ type }) => type !== 'adhoc' && type !== 'datasource')
    .map(({ name }) => ({ value: `$${name}` }));
  return {
    variables,
    names: (of, about) => async (search) => {
      const draft = { ...settings, ...about };
      const { entries, notices, error } = await askChoices(
        dataSource,
        [{ of, draft, field: draft.field, search }],
        range
      );
      return [
        ...entries.map(({ value, text }) => ({ value, label: text })),
        ...matching(variables, search),
        ...(error ? [error] : notices).map((label, index) => ({ label, value: `\0${index}`, infoOption: true })),
      ];
    },
    among: (of, options) => async (search) => {
      const { entries } = await askChoices(dataSource, [{ of, draft: settings }], range);
      const accepted = options.filter((option) => entries.some(({ value }) => value === option.value));
      return matching(entries.length > 0 ? accepted : options, search);
    },
  };
}
