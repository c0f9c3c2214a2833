import { css } from '@emotion/css';
import { Button, type ComboboxOption, Dropdown, Input, Menu, Switch } from '@grafana/ui';
import type { ComponentType, ReactElement } from 'react';

import { fieldReference } from '../../../../engine/model/field-references';
import { ChoiceBox } from '../../../components/inputs/ChoiceBox';
import { ChoicesBox } from '../../../components/inputs/ChoicesBox';
import { shorten, valueText } from '../../../format/values';
import { CodeArea } from '../CodeArea';
import { listOf, type Settings } from '../definition/values';

import type { ControlProps, Offers } from './form';

export type Control = ComponentType<ControlProps>;
type Offered = (offers: Offers, siblings: Settings) => ReadonlyArray<string | ComboboxOption>;

const monospace = css({ input: { fontFamily: 'monospace' } });
const scrolling = css({ maxHeight: 320, overflowY: 'auto' });

function textOf(value: unknown): string {
  return value === undefined ? '' : valueText(value);
}

function optionOf(offer: string | ComboboxOption): ComboboxOption {
  return typeof offer === 'string' ? { value: offer, label: offer } : offer;
}

function inputProps({
  id,
  value,
  placeholder,
  invalid,
  readOnly,
  onChange,
}: ControlProps): Parameters<typeof Input>[0] {
  return {
    id,
    placeholder,
    invalid,
    'aria-invalid': invalid,
    readOnly,
    value: textOf(value),
    onChange: (event) => onChange(event.currentTarget.value || undefined),
  };
}

export function TextControl(props: ControlProps): ReactElement {
  return <Input {...inputProps(props)} />;
}

/** A number if the text is one digit for digit, so that `007`, `1.` and a long id stay as they were typed. */
function scalarOf(text: string): string | number {
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}

export function ScalarControl(props: ControlProps): ReactElement {
  return <TextControl {...props} onChange={(text) => props.onChange(text && scalarOf(String(text)))} />;
}

export function ExpressionControl(props: ControlProps): ReactElement {
  const { id, label, value, offers, readOnly, onChange } = props;
  const insert = (field: string): void => {
    const text = textOf(value);
    const at = (document.getElementById(id) as HTMLInputElement).selectionEnd ?? text.length;
    onChange(text.slice(0, at) + fieldReference(field) + text.slice(at));
  };
  const menu = (): ReactElement => (
    <Menu className={scrolling}>
      {offers.fields.map((field) => (
        <Menu.Item key={field} label={shorten(field)} onClick={() => insert(field)} />
      ))}
    </Menu>
  );
  const fields = offers.fields.length > 0 && !readOnly && (
    <Dropdown overlay={menu} placement="bottom-end">
      <Button variant="secondary" aria-label={`Insert field into ${label}`}>
        Insert field
      </Button>
    </Dropdown>
  );
  return <Input {...inputProps(props)} className={monospace} spellCheck={false} addonAfter={fields} />;
}

export function ScriptControl({ label, value, readOnly, onChange }: ControlProps): ReactElement {
  return (
    <CodeArea
      label={label}
      language="javascript"
      height="320px"
      value={textOf(value)}
      readOnly={readOnly}
      onChange={(code) => onChange(code || undefined)}
    />
  );
}

/** A switch that is written only when it differs from its default. */
export function toggle(byDefault = false): Control {
  return function Toggle({ id, value = byDefault, readOnly, onChange }) {
    const flip = (): void => onChange(value === byDefault ? !byDefault : undefined);
    return <Switch id={id} value={Boolean(value)} disabled={readOnly} onChange={flip} />;
  };
}

/** One of what is offered. If it is `open`, other text can be typed too. */
export function choice(offered: Offered, { open = false, clearable = true } = {}): Control {
  return function Choice({ id, value, siblings, offers, placeholder, invalid, readOnly, onChange }) {
    return (
      <ChoiceBox
        {...{ id, placeholder, invalid, clearable, onChange }}
        options={offered(offers, siblings).map(optionOf)}
        value={textOf(value) || undefined}
        disabled={readOnly}
        creatable={open}
      />
    );
  };
}

/** Any number of what is offered or typed. Those that stay keep the type they were written with. */
export function choices(offered: Offered): Control {
  return function Choices({ id, value, siblings, offers, placeholder, invalid, readOnly, onChange }) {
    const written = new Map(listOf(value).map((item) => [textOf(item), item]));
    return (
      <ChoicesBox
        {...{ id, placeholder, invalid }}
        options={offered(offers, siblings).map(optionOf)}
        value={[...written.keys()]}
        disabled={readOnly}
        creatable
        onChange={(chosen) => onChange(chosen.length > 0 ? chosen.map((text) => written.get(text) ?? text) : undefined)}
      />
    );
  };
}

/** Options in the order of their keys, each with its label and perhaps a description. */
export function labelled(labels: Record<string, readonly [label: string, description?: string]>): Offered {
  return () => Object.entries(labels).map(([value, [label, description]]) => ({ value, label, description }));
}

export const FieldControl = choice(({ fields }) => fields, { open: true });
export const FieldsControl = choices(({ fields }) => fields);
export const StreamControl = choice(({ streams }) => streams);

const Streams = choices(({ streams }) => streams);

/** One stream is written as its name alone. */
export function StreamsControl(props: ControlProps): ReactElement {
  return (
    <Streams {...props} onChange={(names) => props.onChange(listOf(names).length > 1 ? names : listOf(names)[0])} />
  );
}
