import { css } from '@emotion/css';
import { Button, Icon, Input } from '@grafana/ui';
import { type ReactElement, type SyntheticEvent, useState } from 'react';

interface Props {
  value: string | undefined;
  onChange: (where: string | undefined) => void;
}

const form = css({ width: 'min(384px, 80vw)' });

/** Searches on Enter, since an expression that is half typed is an error. */
export function ExpressionSearch({ value = '', onChange }: Props): ReactElement {
  const [draft, setDraft] = useState({ of: value, text: value });
  if (draft.of !== value) {
    setDraft({ of: value, text: value });
  }
  const { text } = draft;
  const search = (event: SyntheticEvent): void => {
    event.preventDefault();
    onChange(text.trim() || undefined);
  };
  return (
    <form className={form} onSubmit={search}>
      <Input
        maxLength={2000}
        spellCheck={false}
        prefix={<Icon name="search" />}
        aria-label="Events where"
        placeholder="An expression, such as units > 1000"
        value={text}
        onChange={(event) => setDraft({ of: value, text: event.currentTarget.value })}
        addonAfter={
          <Button type="submit" variant="secondary">
            Search
          </Button>
        }
      />
    </form>
  );
}
