import { Box, Button, InlineField, InlineFieldRow } from '@grafana/ui';
import { type ReactElement, useState } from 'react';

import type { Filter } from '../../../../engine/model/query/parts';
import { ChoiceBox } from '../../../components/inputs/ChoiceBox';
import { ChoicesBox } from '../../../components/inputs/ChoicesBox';
import { operatorOf, OPERATORS } from '../../operators';
import { BOX_WIDTH, Name, shownValues } from '../fields';
import type { LoadOptions } from '../offers';

import type { ControlProps } from './control';

const BLANK: Filter = { field: '', values: [], exclude: false };

const OPERATOR_OPTIONS = Object.entries(OPERATORS).map(([value, { label }]) => ({ value, label }));

function replaced(filters: readonly Filter[], index: number, filter: Filter): Filter[] {
  return filters.toSpliced(index, 1, filter).filter(({ field }) => field !== '');
}

export function FilterRows({ settings: { filters = [] }, change, offers }: ControlProps): ReactElement {
  // A new filter joins the query only once it has a field, since the query could not run before.
  const [adding, setAdding] = useState(false);
  return (
    <div>
      {(adding ? [...filters, BLANK] : filters).map((filter, index) => (
        <FilterRow
          key={index}
          name={`Filter ${index + 1}`}
          label={index === 0 ? 'Where' : 'And'}
          filter={filter}
          fields={offers.names('filterField')}
          values={offers.names('filterValue', { field: filter.field, filters: filters.slice(0, index) })}
          onChange={(changed) => {
            setAdding(adding && index < filters.length);
            change({ filters: replaced(filters, index, changed) });
          }}
        />
      ))}
      {!adding && (
        <Box marginBottom={0.5}>
          <Button variant="secondary" size="sm" icon="plus" onClick={() => setAdding(true)}>
            Add filter
          </Button>
        </Box>
      )}
    </div>
  );
}

/** A query that is taken from a panel to Explore or to a rule brings its dashboard's filters along. */
export function AdHocFilterRows({ settings: { adHocFilters = [] }, change, offers }: ControlProps): ReactElement {
  return (
    <div>
      {adHocFilters.map((filter, index) => (
        <FilterRow
          key={index}
          name={`Ad hoc filter ${index + 1}`}
          label="Ad hoc filter"
          filter={filter}
          fields={offers.names('adHocField')}
          values={offers.names('adHocValue', { field: filter.field, adHocFilters: adHocFilters.slice(0, index) })}
          onChange={(changed) => change({ adHocFilters: replaced(adHocFilters, index, changed) })}
        />
      ))}
    </div>
  );
}

interface RowProps {
  name: string;
  label: string;
  filter: Filter;
  fields: LoadOptions;
  values: LoadOptions;
  /** A filter with no field is to be removed. */
  onChange: (filter: Filter) => void;
}

function FilterRow({ name, label, filter, fields, values, onChange }: RowProps): ReactElement {
  const { match = 'equals' } = filter;
  const box = { 'aria-label': 'Filter value', width: BOX_WIDTH, creatable: true, options: values };
  return (
    <InlineFieldRow role="group" aria-label={name}>
      <Name
        label={label}
        placeholder="Field"
        options={fields}
        value={filter.field}
        onChange={(field = '') => onChange({ ...filter, field, values: [] })}
      />
      {filter.field !== '' && (
        <>
          <InlineField>
            <ChoiceBox
              aria-label="Operator"
              width={18}
              options={OPERATOR_OPTIONS}
              value={operatorOf(filter)}
              onChange={(operator = '') => onChange({ ...filter, ...OPERATORS[operator]?.test })}
            />
          </InlineField>
          <InlineField>
            {match === 'equals' || filter.values.length > 1 ? (
              <ChoicesBox
                {...box}
                placeholder="Choose values"
                value={shownValues(filter.values)}
                onChange={(chosen) => onChange({ ...filter, values: chosen })}
              />
            ) : (
              <ChoiceBox
                {...box}
                clearable
                placeholder={match === 'regex' ? 'A regular expression' : 'A number or a text'}
                value={shownValues(filter.values)[0]}
                onChange={(chosen) => onChange({ ...filter, values: chosen === undefined ? [] : [chosen] })}
              />
            )}
          </InlineField>
        </>
      )}
      <Button variant="secondary" icon="times" aria-label="Remove filter" onClick={() => onChange(BLANK)} />
    </InlineFieldRow>
  );
}
