import type { ComboboxOption } from '@grafana/ui';
import type { ReactElement } from 'react';

import { Box, type BoxProps } from './Box';
import { optionFor } from './options';

interface Props extends BoxProps {
  value: ReadonlyArray<string | ComboboxOption>;
  /** Called only for other values. */
  onChange: (values: string[]) => void;
}

/** Any number of choices, on as many lines as they need. Typed text is treated as in `ChoiceBox`. */
export function ChoicesBox({ value, onChange, ...props }: Props): ReactElement {
  const chosen = value.map((each) => optionFor(each, props.options));
  const values = chosen.map((option) => option.value);
  return (
    <Box
      {...props}
      takesSeveral
      chosen={chosen}
      onChoose={(added) => added !== undefined && !values.includes(added) && onChange([...values, added])}
      onRemove={(removed) => onChange(values.filter((each) => each !== removed))}
    />
  );
}
