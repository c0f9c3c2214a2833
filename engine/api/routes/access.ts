import { z } from 'zod';

import { newTokenSchema, tokenRequestSchema, tokenSchema } from '../../model/api/access';
import { pageQuerySchema, pageSchema } from '../../model/api/common';
import { Problem } from '../../model/api/problem';
import { secretRequestSchema, secretSchema } from '../../model/api/secrets';
import { nameSchema } from '../../model/definition/common';
import { ENGINE_SCOPE } from '../../partition/scope';
import { createToken, revokeToken, tokensOf } from '../../services/access/tokens';
import { deleteSecret, putSecret, secretsOf } from '../../services/secrets/secrets';
import { pageOf } from '../paging';
import { type Caller, type Routes, operation } from '../route';

function visibleTo(caller: Caller): (org: number) => boolean {
  return (org) => caller.isRoot || org === caller.org;
}

export const accessRoutes: Routes = (api, { runtime }) => {
  const querystring = pageQuerySchema;
  const secretParams = z.object({ name: nameSchema });
  const nothing = { 204: z.undefined() };

  api.get(
    '/v1/tokens',
    { schema: { ...operation('Admin', 'List the tokens'), querystring, response: { 200: pageSchema(tokenSchema) } } },
    async ({ caller, query }) => {
      const tokens = tokensOf(await runtime.state(ENGINE_SCOPE), visibleTo(caller));
      return pageOf(
        tokens.map((token) => (token.id === caller.token?.id ? { ...token, inUse: true as const } : token)),
        query
      );
    }
  );

  api.post(
    '/v1/tokens',
    {
      schema: {
        ...operation('Admin', 'Make a token, which is shown this once'),
        body: tokenRequestSchema,
        response: { 201: newTokenSchema },
      },
    },
    async ({ caller, body }, reply) => {
      if (!visibleTo(caller)(body.org ?? caller.org)) {
        throw new Problem(403, "Only the engine's admin token can make a token for another organisation");
      }
      return reply
        .code(201)
        .header('cache-control', 'no-store')
        .send(await createToken(runtime, caller, body));
    }
  );

  api.delete(
    '/v1/tokens/:id',
    { schema: { ...operation('Admin', 'Revoke a token'), params: z.object({ id: z.string() }), response: nothing } },
    async ({ caller, params }, reply) => {
      await revokeToken(runtime, params.id, visibleTo(caller));
      return reply.code(204).send(undefined);
    }
  );

  api.get(
    '/v1/secrets',
    {
      schema: {
        ...operation('Admin', 'List the secrets, without their values'),
        querystring,
        response: { 200: pageSchema(secretSchema) },
      },
    },
    async ({ caller, query }) => pageOf(secretsOf(await runtime.state(ENGINE_SCOPE), caller.org), query)
  );

  api.put(
    '/v1/secrets/:name',
    {
      schema: {
        ...operation('Admin', 'Set a secret and the hosts that it is for'),
        params: secretParams,
        body: secretRequestSchema,
        response: { 200: secretSchema },
      },
    },
    ({ caller, params, body }) => putSecret(runtime, caller, params.name, body)
  );

  api.delete(
    '/v1/secrets/:name',
    { schema: { ...operation('Admin', 'Delete a secret'), params: secretParams, response: nothing } },
    async ({ caller, params }, reply) => {
      await deleteSecret(runtime, caller.org, params.name);
      return reply.code(204).send(undefined);
    }
  );
};
