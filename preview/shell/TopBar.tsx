import { css } from '@emotion/css';
import { type GrafanaTheme2, PluginExtensionPoints } from '@grafana/data';
import { RadioButtonGroup, Stack, Text, useStyles2 } from '@grafana/ui';
import type { ReactElement } from 'react';
import { useLocation } from 'react-router';

import { APP_PAGE, APP_SETTINGS_PAGE, DATA_SOURCE_SETTINGS_PAGE } from '../addresses';
import { PREVIEW_ROLES, type PreviewUser, USER_COOKIE, userCookieValue, userFromCookies } from '../user';

import { LinkMenu } from './LinkMenu';

const SECTIONS = [
  { text: 'App', url: APP_PAGE },
  { text: 'Dashboards', url: '/d/' },
  { text: 'Explore', url: '/explore' },
  { text: 'Rule form', url: '/alerting/new' },
  { text: 'App settings', url: APP_SETTINGS_PAGE },
  { text: 'Data source settings', url: DATA_SOURCE_SETTINGS_PAGE },
];

const ROLES = PREVIEW_ROLES.map((role) => ({ label: role, value: role }));
const THEMES: Array<{ label: string; value: PreviewUser['theme'] }> = [
  { label: 'Dark', value: 'dark' },
  { label: 'Light', value: 'light' },
];

export function TopBar(): ReactElement {
  const styles = useStyles2(getStyles);
  const { pathname } = useLocation();
  const user = userFromCookies(document.cookie);

  return (
    <header className={styles.bar}>
      <Stack alignItems="center">
        <img src="public/logo.svg" alt="" width={24} height={24} />
        <Text weight="medium">Weir</Text>
        <Text color="secondary" variant="bodySmall">
          A preview of the plugin, not Grafana
        </Text>
      </Stack>
      <nav className={styles.sections} aria-label="Preview">
        {SECTIONS.map(({ text, url }) => (
          <a key={url} href={url} aria-current={pathname.startsWith(url)}>
            {text}
          </a>
        ))}
      </nav>
      <LinkMenu label="Command palette" icon="search" target={PluginExtensionPoints.CommandPalette} />
      <RadioButtonGroup
        aria-label="Preview role"
        size="sm"
        options={ROLES}
        value={user.role}
        onChange={(role) => become({ ...user, role })}
      />
      <RadioButtonGroup
        aria-label="Preview theme"
        size="sm"
        options={THEMES}
        value={user.theme}
        onChange={(theme) => become({ ...user, theme })}
      />
    </header>
  );
}

function become(user: PreviewUser): void {
  document.cookie = `${USER_COOKIE}=${userCookieValue(user)}; path=/; samesite=lax`;
  window.location.reload();
}

const getStyles = (theme: GrafanaTheme2): Record<'bar' | 'sections', string> => ({
  bar: css({
    display: 'flex',
    flexWrap: 'wrap',
    alignItems: 'center',
    gap: theme.spacing(1, 2),
    padding: theme.spacing(1, 2),
    background: theme.colors.background.canvas,
    borderBottom: `1px solid ${theme.colors.border.weak}`,
  }),
  sections: css({
    display: 'flex',
    flexGrow: 1,
    flexWrap: 'wrap',
    gap: theme.spacing(0, 2.5),
    marginLeft: theme.spacing(2),
    a: { color: theme.colors.text.secondary },
    'a:hover, a[aria-current=true]': { color: theme.colors.text.maxContrast },
  }),
});
