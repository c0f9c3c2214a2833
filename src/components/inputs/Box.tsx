import { css, cx } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { FieldValidationMessage, Icon, IconButton, useStyles2 } from '@grafana/ui';
import { type MouseEvent, type ReactElement, useEffect, useId, useRef, useState } from 'react';

import { OptionList } from './OptionList';
import { labelOf } from './options';
import { type Choice, useChoosing } from './useChoosing';

export interface BoxProps extends Pick<Choice, 'options' | 'creatable'> {
  id?: string;
  'aria-label'?: string;
  placeholder?: string;
  /** In the theme's units of 8 pixels. Without it, the box fills its parent. One with several choices grows from it. */
  width?: number;
  invalid?: boolean;
  disabled?: boolean;
}

interface Props extends BoxProps, Choice {
  clearable?: boolean;
  onRemove?: (value: string) => void;
}

/**
 * What `ChoiceBox` and `ChoicesBox` share. Grafana's Combobox empties its text when the focus leaves, and its
 * MultiCombobox hides choices behind a count. Neither has a setting for that.
 */
export function Box(props: Props): ReactElement {
  const { id, placeholder, width, disabled, chosen, takesSeveral, clearable, onRemove } = props;
  const choosing = useChoosing(props);
  const { isOpen, typed, refusal, listed, active } = choosing;
  const invalid = Boolean(props.invalid) || refusal !== undefined;
  const styles = useStyles2(getStyles, width, takesSeveral);
  const listId = useId();
  const [frame, setFrame] = useState<HTMLElement | null>(null);
  const input = useRef<HTMLInputElement>(null);
  const [first, last] = [chosen[0], chosen.at(-1)];
  const text = typed ?? (first && !takesSeveral ? labelOf(first) : '');

  // The browser then holds back the form that the box is in.
  useEffect(() => input.current?.setCustomValidity(refusal ?? ''), [refusal]);

  const keepFocus = (event: MouseEvent): void => {
    if (event.target !== input.current) {
      event.preventDefault();
      input.current?.focus();
    }
  };
  const toggle = ({ target }: MouseEvent): void => {
    // A fieldset around it can disable it too.
    if (input.current?.matches(':disabled') || (isOpen && target === input.current)) {
      return;
    }
    choosing.toggle();
    if (!isOpen) {
      input.current?.select();
    }
  };
  const cross = (label: string, act: () => void): ReactElement => (
    <IconButton
      name="times"
      aria-label={label}
      className={styles.cross}
      // Backspace does the same.
      tabIndex={-1}
      onClick={(event) => {
        event.stopPropagation();
        // The next choice has moved under the second click of a double click.
        if (event.detail <= 1) {
          act();
        }
      }}
    />
  );

  return (
    <div className={styles.box}>
      <div
        ref={setFrame}
        className={cx(styles.frame, invalid && styles.invalid)}
        onMouseDown={keepFocus}
        onClick={toggle}
      >
        <div className={styles.content}>
          {takesSeveral &&
            chosen.map((option) => (
              <span key={option.value} className={styles.pill}>
                {labelOf(option)}
                {!disabled && cross(`Remove ${labelOf(option)}`, () => onRemove?.(option.value))}
              </span>
            ))}
          <input
            ref={input}
            id={id}
            role="combobox"
            aria-label={props['aria-label']}
            aria-autocomplete="list"
            aria-expanded={isOpen}
            aria-controls={isOpen ? listId : undefined}
            aria-activedescendant={isOpen && listed[active] ? `${listId}-${active}` : undefined}
            aria-invalid={invalid}
            autoComplete="off"
            spellCheck={false}
            // Beside other choices it goes to the next line only when its text needs that.
            style={{ width: takesSeveral ? `${text.length + 1}ch` : 0 }}
            title={takesSeveral ? undefined : text}
            className={styles.input}
            disabled={disabled}
            placeholder={takesSeveral && first ? undefined : placeholder}
            value={text}
            onChange={(event) => choosing.type(event.currentTarget.value)}
            // It stays the active element when the user only goes to another window.
            onBlur={(event) => document.activeElement !== event.currentTarget && choosing.settle()}
            onKeyDown={(event) => {
              if (event.key === 'Backspace' && text === '' && last && !event.repeat) {
                onRemove?.(last.value);
              }
              choosing.press(event);
            }}
          />
        </div>
        {clearable && text !== '' && !disabled && cross('Clear value', choosing.clear)}
        <Icon name={isOpen ? 'search' : 'angle-down'} aria-hidden />
      </div>
      {refusal && <FieldValidationMessage>{refusal}</FieldValidationMessage>}
      {isOpen && (
        <OptionList
          id={listId}
          anchor={frame}
          options={listed}
          remarks={choosing.remarks}
          chosen={chosen}
          active={active}
          onPoint={choosing.point}
          onChoose={choosing.click}
        />
      )}
    </div>
  );
}

function getStyles(
  { colors, components, shape, spacing, typography }: GrafanaTheme2,
  width: number | undefined,
  grows: boolean | undefined
): Record<'box' | 'frame' | 'invalid' | 'content' | 'input' | 'pill' | 'cross', string> {
  const size = width === undefined ? '100%' : spacing(width);
  return {
    box: css(grows && width ? { minWidth: size, maxWidth: `min(${spacing(80)}, 60vw)` } : { width: size }),
    frame: css({
      display: 'flex',
      alignItems: 'center',
      gap: spacing(0.5),
      minHeight: spacing(components.height.md),
      padding: spacing(0.25, 1),
      color: colors.text.secondary,
      background: components.input.background,
      border: `1px solid ${components.input.borderColor}`,
      borderRadius: shape.radius.default,
      cursor: 'pointer',
      '&:hover': { borderColor: components.input.borderHover },
      '&:focus-within': { outline: `2px solid ${colors.primary.main}`, outlineOffset: -1 },
      '&:has(input:disabled)': { background: colors.action.disabledBackground, cursor: 'not-allowed' },
      '> svg': { flex: 'none' },
    }),
    invalid: css({
      '&, &:hover': { borderColor: colors.error.border },
      '&:focus-within': { outlineColor: colors.error.border },
    }),
    content: css({ display: 'flex', flex: 1, flexWrap: 'wrap', alignItems: 'center', gap: spacing(0.5), minWidth: 0 }),
    input: css({
      flex: 'auto',
      minWidth: 0,
      padding: 0,
      border: 0,
      outline: 0,
      color: components.input.text,
      background: 'none',
      font: 'inherit',
      textOverflow: 'ellipsis',
      '&:disabled': { cursor: 'inherit' },
      '&::placeholder': { color: colors.text.disabled, opacity: 1 },
    }),
    pill: css({
      ...typography.bodySmall,
      display: 'inline-flex',
      alignItems: 'center',
      gap: spacing(0.5),
      padding: spacing(0.25, 0.75),
      color: colors.text.primary,
      background: colors.secondary.main,
      borderRadius: shape.radius.default,
      overflowWrap: 'anywhere',
    }),
    cross: css({ flex: 'none', margin: 0 }),
  };
}
