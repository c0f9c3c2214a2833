import { type ComboboxOption, InlineField, InlineSwitch, Input } from '@grafana/ui';
import { type ReactElement, useId, useState } from 'react';

import { ChoiceBox } from '../../components/inputs/ChoiceBox';
import { ChoicesBox } from '../../components/inputs/ChoicesBox';
import { optionFor, type Options } from '../../components/inputs/options';

import type { LoadOptions } from './offers';

const LABEL_WIDTH = 14;
export const BOX_WIDTH = 28;

interface FieldProps<Value> {
  label: string;
  tooltip?: string;
  /** What leaving it empty means. */
  placeholder?: string;
  value: Value | undefined;
  onChange: (value: Value) => void;
}

interface LabelledProps {
  label: string;
  tooltip?: string;
  error?: string | undefined;
  children: (id: string) => ReactElement<Record<string, unknown>>;
}

function Labelled({ label, tooltip, error, children }: LabelledProps): ReactElement {
  const id = useId();
  return (
    <InlineField
      label={label}
      tooltip={tooltip}
      labelWidth={LABEL_WIDTH}
      htmlFor={id}
      invalid={error !== undefined}
      error={error}
    >
      {children(id)}
    </InlineField>
  );
}

/** Options in the order of their keys. */
export function optionsOf<Value extends string>(
  labels: Record<Value, string | [label: string, description: string]>
): Array<ComboboxOption<Value>> {
  return (Object.keys(labels) as Value[]).map((value) => {
    const [label, description] = [labels[value]].flat() as string[];
    return { value, label, ...(description && { description }) };
  });
}

/** One of a fixed set. `offered` lists fewer of them. */
export function Choice<Value extends string>(
  props: FieldProps<Value> & { options: Array<ComboboxOption<Value>>; offered?: Options }
): ReactElement {
  const { options, offered = options, value, onChange } = props;
  return (
    <Labelled {...props}>
      {(id) => (
        <ChoiceBox
          id={id}
          width={BOX_WIDTH}
          options={offered}
          value={value && optionFor(value, options)}
          onChange={(chosen) => onChange(chosen as Value)}
        />
      )}
    </Labelled>
  );
}

/** The name of something in the engine. One that does not exist yet can be typed. */
export function Name(props: FieldProps<string | undefined> & { options: Options }): ReactElement {
  const { options, value, onChange, placeholder = 'Choose' } = props;
  return (
    <Labelled {...props}>
      {(id) => (
        <ChoiceBox
          id={id}
          width={BOX_WIDTH}
          clearable
          creatable
          placeholder={placeholder}
          options={options}
          value={value || undefined}
          onChange={onChange}
        />
      )}
    </Labelled>
  );
}

/** The empty text stands for a missing value. */
export function shownValues(values: readonly string[] = []): Array<string | ComboboxOption> {
  return values.map((value) => value || { value, label: '(none)' });
}

export function Names<Value extends string = string>(
  props: FieldProps<Value[]> & { options: LoadOptions | ComboboxOption[] }
): ReactElement {
  const { options, value, onChange, placeholder = 'All' } = props;
  return (
    <Labelled {...props}>
      {(id) => (
        <ChoicesBox
          id={id}
          width={BOX_WIDTH}
          creatable={!Array.isArray(options)}
          placeholder={placeholder}
          options={options}
          value={shownValues(value)}
          onChange={(values) => onChange(values as Value[])}
        />
      )}
    </Labelled>
  );
}

/**
 * It reports on leaving the box or on Enter, so that the query does not run at every key. A text that is refused stays
 * in the box, with the reason.
 */
export function Typed(
  props: FieldProps<string | undefined> & { refusalOf?: (text: string) => string | undefined }
): ReactElement {
  const { value = '', onChange, placeholder, refusalOf } = props;
  const [typed, setTyped] = useState<{ text: string; error?: string }>();
  const commit = (): void => {
    const text = typed?.text ?? value;
    const error = text === value ? undefined : refusalOf?.(text);
    setTyped(error === undefined ? undefined : { text, error });
    if (error === undefined && text !== value) {
      onChange(text || undefined);
    }
  };
  return (
    <Labelled {...props} error={typed?.error}>
      {(id) => (
        <Input
          id={id}
          width={BOX_WIDTH}
          placeholder={placeholder}
          value={typed?.text ?? value}
          onChange={(event) => setTyped({ text: event.currentTarget.value })}
          onBlur={commit}
          onKeyDown={(event) => {
            if (event.key === 'Enter') {
              // It would also submit a form that holds the editor.
              event.preventDefault();
              commit();
            }
          }}
        />
      )}
    </Labelled>
  );
}

export function Amount({ value, onChange, ...props }: FieldProps<number | undefined>): ReactElement {
  return (
    <Typed
      {...props}
      value={value?.toString()}
      refusalOf={(text) => (Number.isFinite(Number(text)) ? undefined : 'Expected a number such as 1500 or 0.5')}
      onChange={(text) => onChange(text?.trim() ? Number(text) : undefined)}
    />
  );
}

export function Toggle(props: FieldProps<boolean>): ReactElement {
  const { value = false, onChange } = props;
  return (
    <Labelled {...props}>{(id) => <InlineSwitch id={id} value={value} onChange={() => onChange(!value)} />}</Labelled>
  );
}
