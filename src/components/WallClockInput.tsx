import { Input } from '@grafana/ui';
import type { ReactElement } from 'react';

interface Props {
  id: string;
  /** See `toWallClock`. */
  value: string;
  invalid?: boolean;
  /** Asks for a date alone. */
  isDate?: boolean;
  onChange: (value: string) => void;
}

/** The browser's date and time picker. Grafana's keeps its former time, and tells no one, while its text is invalid. */
export function WallClockInput({ isDate, onChange, ...props }: Props): ReactElement {
  return (
    <Input
      {...props}
      type={isDate ? 'date' : 'datetime-local'}
      step={1}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}
