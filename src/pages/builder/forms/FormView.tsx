import { css, cx } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Alert, Field, Icon, Stack, Text, useStyles2 } from '@grafana/ui';
import { type ReactElement, useId, useRef, useState } from 'react';

import { type Settings, valueAt, withValue } from '../definition/values';

import { showRefusedText } from './faults';
import {
  faultsWithin,
  type Form,
  type FormSection,
  scopeOf,
  scopePath,
  type Setting,
  type Surroundings,
  withScope,
} from './form';

interface Editing extends Surroundings {
  draft: Settings;
  path: string;
  onChange: (draft: Settings) => void;
}

export function FormView({ form, draft, path, onChange, ...rest }: Editing & { form: Form }): ReactElement {
  return (
    <Stack direction="column" gap={3}>
      {form.map((section, index) => (
        <SectionView
          {...rest}
          key={index}
          section={section}
          draft={scopeOf(section, draft)}
          path={scopePath(section, path)}
          onChange={(scope) => onChange(withScope(section, draft, scope))}
        />
      ))}
    </Stack>
  );
}

function SectionView({ section, ...editing }: Editing & { section: FormSection }): ReactElement | null {
  const styles = useStyles2(getStyles);
  const { title, help, settings, folded, warning } = section;
  const { draft, path, faults } = editing;
  const [unfolded, setUnfolded] = useState(() => settings.some(({ key }) => valueAt(draft, key) !== undefined));
  const frame = useRef<HTMLDivElement>(null);
  if (!unfolded && folded && settings.some(({ key }) => faultsWithin(faults, `${path}.${key}`).length > 0)) {
    setUnfolded(true);
  }
  if (settings.every(({ when }) => when?.(draft) === false)) {
    return null;
  }
  const isOpen = unfolded || !folded;
  const fold = (): void => setUnfolded(!isOpen || showRefusedText(frame.current));
  const warned = warning?.(draft);

  return (
    <div ref={frame} role={title && 'group'} aria-label={title} className={styles.section}>
      {title && (
        <div>
          <Text element="h4" variant="h5">
            {folded ? (
              <button type="button" className={styles.fold} aria-expanded={isOpen} onClick={fold}>
                {title}
                <Icon name={isOpen ? 'angle-down' : 'angle-right'} aria-hidden />
              </button>
            ) : (
              title
            )}
          </Text>
          {help && <div className={styles.help}>{help}</div>}
        </div>
      )}
      {isOpen && <SettingsView {...editing} settings={settings} />}
      {warned && (
        <Alert severity="warning" title="" aria-label="Warning" bottomSpacing={0}>
          {warned}
        </Alert>
      )}
    </div>
  );
}

interface SettingsProps extends Editing {
  settings: readonly Setting[];
  /** For the rows of a list. */
  compact?: boolean;
}

export function SettingsView({ settings, compact, ...editing }: SettingsProps): ReactElement {
  const styles = useStyles2(getStyles);
  return (
    <div className={cx(styles.grid, compact && styles.compact)}>
      {settings
        .filter(({ when }) => when?.(editing.draft) !== false)
        .map((setting) => (
          <div key={setting.key} className={cx(setting.layout && styles.wide)}>
            <SettingView {...editing} setting={setting} />
            {setting.help && <div className={styles.help}>{setting.help}</div>}
          </div>
        ))}
    </div>
  );
}

function SettingView({
  setting,
  draft,
  path,
  onChange,
  ...surroundings
}: Editing & { setting: Setting }): ReactElement {
  const id = useId();
  const { key, label, Control, placeholder, layout } = setting;
  const ownPath = `${path}.${key}`;
  const isGroup = layout === 'group';
  const [fault] = isGroup ? [] : faultsWithin(surroundings.faults, ownPath);

  const control = (
    <Control
      {...surroundings}
      id={id}
      path={ownPath}
      label={label}
      value={valueAt(draft, key)}
      siblings={draft}
      placeholder={typeof placeholder === 'function' ? placeholder(draft) : placeholder}
      invalid={fault !== undefined}
      onChange={(value) => onChange(withValue(draft, key, value))}
    />
  );
  return isGroup ? (
    control
  ) : (
    <div data-at-fault={fault && true}>
      <Field label={label} htmlFor={id} invalid={fault !== undefined} error={fault?.message} noMargin>
        {control}
      </Field>
    </div>
  );
}

function getStyles({
  colors,
  spacing,
  typography,
}: GrafanaTheme2): Record<'section' | 'fold' | 'grid' | 'compact' | 'wide' | 'help', string> {
  return {
    section: css({ display: 'flex', flexDirection: 'column', gap: spacing(1.5) }),
    fold: css({ padding: 0, border: 0, background: 'none', font: 'inherit' }),
    grid: css({
      display: 'grid',
      gridTemplateColumns: 'repeat(2, minmax(0, 1fr))',
      gap: spacing(2),
      overflowWrap: 'anywhere',
    }),
    compact: css({ gridTemplateColumns: 'repeat(3, minmax(0, 1fr))', gap: spacing(1) }),
    wide: css({ gridColumn: '1 / -1' }),
    help: css({ ...typography.bodySmall, color: colors.text.secondary, marginTop: spacing(0.5) }),
  };
}
