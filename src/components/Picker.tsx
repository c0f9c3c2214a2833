import { InlineField } from '@grafana/ui';
import { type ReactElement, useId } from 'react';

import { ChoiceBox } from './inputs/ChoiceBox';

interface Props {
  label: string;
  options: Array<{ label: string; value: string }>;
  value: string | undefined;
  onChange: (value: string) => void;
}

/** A labelled choice for a toolbar. */
export function Picker({ label, options, value, onChange }: Props): ReactElement {
  const id = useId();
  const shown = options.find((option) => option.value === value)?.label ?? value ?? '';
  return (
    <InlineField label={label} style={{ margin: 0 }}>
      <ChoiceBox
        {...{ id, options, value }}
        width={Math.min(Math.max(18, shown.length + 6), 50)}
        onChange={(chosen) => chosen !== undefined && onChange(chosen)}
      />
    </InlineField>
  );
}
