import { css, cx } from '@emotion/css';
import { autoUpdate, flip, offset, shift, size, useFloating } from '@floating-ui/react-dom';
import type { GrafanaTheme2 } from '@grafana/data';
import { type ComboboxOption, Icon, Portal, useStyles2 } from '@grafana/ui';
import { type ReactElement, useEffect } from 'react';

import { labelOf } from './options';

const MARGIN = { padding: 8 };

const PLACING = [
  offset(4),
  flip(MARGIN),
  shift(MARGIN),
  size({
    ...MARGIN,
    apply({ rects, availableHeight, elements }) {
      elements.floating.style.minWidth = `${rects.reference.width}px`;
      elements.floating.style.maxHeight = `${Math.min(Math.max(availableHeight, 120), 320)}px`;
    },
  }),
];

interface Props {
  id: string;
  /** The box that it hangs from. */
  anchor: HTMLElement | null;
  options: readonly ComboboxOption[];
  /** Lines that cannot be chosen. */
  remarks: readonly string[];
  chosen: readonly ComboboxOption[];
  active: number;
  onPoint: (index: number) => void;
  onChoose: (option: ComboboxOption) => void;
}

export function OptionList({ id, anchor, options, remarks, chosen, active, onPoint, onChoose }: Props): ReactElement {
  const styles = useStyles2(getStyles);
  const { refs, floatingStyles, isPositioned } = useFloating({
    elements: { reference: anchor },
    strategy: 'fixed',
    placement: 'bottom-start',
    middleware: PLACING,
    whileElementsMounted: autoUpdate,
  });
  const { setFloating } = refs;
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' });
  }, [id, active, isPositioned]);

  return (
    <Portal>
      {/* The focus stays in the box, which would otherwise take its text before the click lands. */}
      <div ref={setFloating} style={floatingStyles} className={styles.menu} onMouseDown={(e) => e.preventDefault()}>
        <div id={id} role="listbox" aria-label="Choices" hidden={options.length === 0} className={styles.list}>
          {options.map((option, index) => (
            <div
              key={index}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === active}
              className={cx(styles.option, index === active && styles.active)}
              onMouseMove={() => index !== active && onPoint(index)}
              onClick={(event) => event.detail <= 1 && onChoose(option)}
            >
              <div>
                <div>{labelOf(option)}</div>
                {option.description && <div className={styles.description}>{option.description}</div>}
              </div>
              {chosen.some(({ value }) => value === option.value) && <Icon name="check" aria-hidden />}
            </div>
          ))}
        </div>
        {remarks.map((remark) => (
          <div key={remark} role="status" className={styles.remark}>
            {remark}
          </div>
        ))}
      </div>
    </Portal>
  );
}

function getStyles({
  colors,
  components,
  shadows,
  shape,
  spacing,
  typography,
}: GrafanaTheme2): Record<'menu' | 'list' | 'option' | 'active' | 'description' | 'remark', string> {
  return {
    menu: css({
      display: 'flex',
      flexDirection: 'column',
      maxWidth: 'min(480px, 95vw)',
      padding: spacing(0.5),
      background: components.dropdown.background,
      border: `1px solid ${colors.border.weak}`,
      borderRadius: shape.radius.default,
      boxShadow: shadows.z3,
      overflowWrap: 'anywhere',
      pointerEvents: 'auto',
    }),
    list: css({ overflowY: 'auto' }),
    option: css({
      display: 'flex',
      alignItems: 'center',
      justifyContent: 'space-between',
      gap: spacing(1),
      padding: spacing(0.75, 1),
      borderRadius: shape.radius.default,
      cursor: 'pointer',
    }),
    active: css({ background: colors.action.focus }),
    description: css({ ...typography.bodySmall, color: colors.text.secondary }),
    remark: css({ padding: spacing(0.75, 1), color: colors.text.secondary }),
  };
}
