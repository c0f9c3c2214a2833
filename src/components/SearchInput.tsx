import { Icon, Input } from '@grafana/ui';
import { type ReactElement, useEffect, useState } from 'react';

import { useLatest } from './inputs/useLatest';

const PAUSE_MS = 250;

interface Props {
  label: string;
  value: string | undefined;
  onChange: (value: string) => void;
}

/**
 * Reports its text once typing pauses, so that neither the engine nor the URL hears of every key. Enter and leaving the
 * box report at once, so that what is done next applies to the search that is shown.
 */
export function SearchInput({ label, value = '', onChange }: Props): ReactElement {
  const [draft, setDraft] = useState<string>();
  if (draft === value) {
    setDraft(undefined);
  }

  const report = (): void => {
    if (draft !== undefined) {
      onChange(draft);
    }
  };
  const latest = useLatest(report);
  useEffect(() => {
    const timer = setTimeout(() => latest.current(), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft, latest]);

  return (
    <Input
      type="search"
      width={32}
      maxLength={2000}
      prefix={<Icon name="search" />}
      aria-label={label}
      placeholder={label}
      value={draft ?? value}
      onChange={(event) => setDraft(event.currentTarget.value)}
      onBlur={report}
      onKeyDown={({ key }) => key === 'Enter' && report()}
    />
  );
}
