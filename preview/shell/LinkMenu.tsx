import type { IconName, PluginExtensionPoints } from '@grafana/data';
import { Dropdown, IconButton, Menu } from '@grafana/ui';
import { type ReactElement, useCallback, useState } from 'react';

import { Await } from './Await';
import { loadLinks } from './services/app';

interface Props {
  label: string;
  icon: IconName;
  target: PluginExtensionPoints;
  /** Called as the menu opens. */
  getContext?: () => object;
}

/** One of Grafana's menus, with only the links that the app adds to it. */
export function LinkMenu({ label, icon, ...props }: Props): ReactElement {
  return (
    <Dropdown overlay={<Links {...props} />} placement="bottom-end">
      <IconButton name={icon} aria-label={label} />
    </Dropdown>
  );
}

function Links({ target, getContext = () => ({}) }: Pick<Props, 'target' | 'getContext'>): ReactElement {
  const [context] = useState(getContext);
  const load = useCallback(() => loadLinks(target, context), [target, context]);
  return (
    <Await load={load}>
      {(links) => (
        <Menu>
          {links.map(({ title, path }) => (
            <Menu.Item key={title} label={title} url={path} />
          ))}
          {links.length === 0 && <Menu.Item label="No links" disabled />}
        </Menu>
      )}
    </Await>
  );
}
