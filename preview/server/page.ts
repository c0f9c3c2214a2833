import { randomBytes } from 'node:crypto';

import type { FastifyReply, FastifyRequest } from 'fastify';

import { loginOf, type PreviewUser, userFromCookies } from '../user';

export function sendPage(request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const nonce = randomBytes(16).toString('base64');
  return reply
    .type('text/html')
    .header('content-security-policy', securityPolicy(nonce, request.host))
    .send(pageFor(userFromCookies(request.headers.cookie), nonce));
}

/** What Grafana sends with `content_security_policy = true`, less the connections to grafana.com that it allows. */
function securityPolicy(nonce: string, host: string): string {
  return [
    `script-src 'self' 'unsafe-eval' 'unsafe-inline' 'strict-dynamic' 'nonce-${nonce}'`,
    "object-src 'none'",
    "font-src 'self'",
    "style-src 'self' 'unsafe-inline' blob:",
    'img-src * data:',
    "base-uri 'self'",
    `connect-src 'self' ws://${host}/ wss://${host}/`,
    "manifest-src 'self'",
    "media-src 'none'",
    "form-action 'self'",
  ].join(';');
}

/** The one HTML page. Grafana's packages read its two globals as they load. */
function pageFor(user: PreviewUser, nonce: string): string {
  const bootData = {
    settings: { appSubUrl: '', featureToggles: {}, buildInfo: { env: 'production' } },
    navTree: [],
    user: {
      isSignedIn: true,
      login: loginOf(user),
      orgId: user.org,
      orgRole: user.role,
      theme: user.theme,
      timezone: user.timeZone,
      weekStart: 'browser',
    },
  };
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width" />
    <base href="/" />
    <title>Weir preview</title>
    <link rel="icon" href="public/logo.svg" />
    <link rel="stylesheet" href="public/build/main.css" />
    <script nonce="${nonce}">
      window.grafanaBootData = ${JSON.stringify(bootData).replaceAll('<', '\\u003c')};
      window.__grafana_public_path__ = 'public/';
    </script>
    <script nonce="${nonce}" type="module" src="public/build/main.js"></script>
  </head>
  <body style="margin: 0"><div id="reactRoot"></div></body>
</html>
`;
}
