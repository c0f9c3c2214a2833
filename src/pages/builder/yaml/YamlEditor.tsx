import { Button, Stack } from '@grafana/ui';
import { type ReactElement, useMemo, useRef } from 'react';

import type { DefinitionError } from '../../../../engine/model/api/problem';
import { CodeArea, type CodeAreaHandle } from '../CodeArea';

import { errorsOf } from './errors';

interface Props {
  value: string;
  readOnly?: boolean;
  /** What the engine found wrong with this text. */
  refused: readonly DefinitionError[] | undefined;
  onChange: (value: string) => void;
}

/** A definition's text, with its errors marked at their lines and listed below. */
export function YamlEditor({ value, readOnly, refused, onChange }: Props): ReactElement {
  const handle = useRef<CodeAreaHandle>(null);
  const errors = useMemo(() => (refused?.length ? refused : errorsOf(value)), [refused, value]);
  return (
    <>
      <CodeArea
        {...{ value, readOnly, errors, handle, onChange }}
        label="Definition as YAML"
        language="yaml"
        height="max(280px, 100vh - 420px)"
      />
      <div role="status" aria-label="Errors">
        {errors.map((error, index) => (
          <Stack key={index} alignItems="baseline">
            <Button
              size="sm"
              variant="destructive"
              fill="text"
              icon="exclamation-circle"
              onClick={() => handle.current?.goTo(error)}
            >
              Line {error.line}
            </Button>
            <span style={{ overflowWrap: 'anywhere' }}>{error.message}</span>
          </Stack>
        ))}
      </div>
    </>
  );
}
