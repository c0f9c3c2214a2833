// Grafana's TextLink and LinkButton decode their address, so a parameter with "&", "#" or "+" in it is cut short or
// changed. Any address that holds a user's text takes one of these instead.

import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { LinkButton, useStyles2 } from '@grafana/ui';
import type { ComponentProps, ReactElement, ReactNode } from 'react';

export function ExactLink({ href, children }: { href: string; children: ReactNode }): ReactElement {
  return (
    <a href={href} className={useStyles2(getStyle)}>
      {children}
    </a>
  );
}

export function ExactLinkButton(props: ComponentProps<typeof LinkButton> & { href: string }): ReactElement {
  return <LinkButton {...props} ref={(anchor) => anchor?.setAttribute('href', props.href)} />;
}

function getStyle({ colors }: GrafanaTheme2): string {
  return css({ color: colors.text.link, '&:hover': { textDecoration: 'underline' } });
}
