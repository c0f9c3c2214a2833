import type { ComboboxOption } from '@grafana/ui';
import type { ReactElement } from 'react';

import { Box, type BoxProps } from './Box';
import { optionFor } from './options';

interface Props extends BoxProps {
  value: string | ComboboxOption | undefined;
  clearable?: boolean;
  /** Called only for another value. It is undefined only if the box is `clearable`. */
  onChange: (value: string | undefined) => void;
}

/** One choice. Typed text is taken on Enter and on leaving the box, or stays there with the reason why not. */
export function ChoiceBox({ value, onChange, ...props }: Props): ReactElement {
  const chosen = value === undefined ? undefined : optionFor(value, props.options);
  const choose = (next: string | undefined): void => {
    if (next !== chosen?.value && (next !== undefined || props.clearable)) {
      onChange(next);
    }
  };
  return <Box {...props} chosen={chosen ? [chosen] : []} onChoose={choose} />;
}
