import type { FastifyRequest } from 'fastify';
import { z } from 'zod';

import { pageQuerySchema, pageSchema } from '../../model/api/common';
import { MAX_BODY_BYTES } from '../../model/api/events';
import { partialAnswerSchema, partialRequestSchema } from '../../model/api/partials';
import {
  fillSchema,
  historyQuerySchema,
  historySchema,
  nodePageSchema,
  nodeQuerySchema,
  nodeRemovalSchema,
  remoteListSchema,
  removedNodesSchema,
  topologySummarySchema,
} from '../../model/api/topologies';
import type { TopologyService } from '../../services/topology/service';
import { pageOf } from '../paging';
import { type Routes, SOLUTION, hostedOf, operation, solutionParams } from '../route';

const TOPOLOGY = `${SOLUTION}/topologies/:topology`;

const params = solutionParams.extend({ topology: z.string() });

export const topologyRoutes: Routes = (api, services) => {
  const serviceOf = async (
    request: Pick<FastifyRequest, 'caller'> & { params: z.output<typeof params> }
  ): Promise<TopologyService> => services.topologies.of(await hostedOf(services, request), request.params.topology);

  api.get(
    `${SOLUTION}/topologies`,
    {
      schema: {
        ...operation('Viewer', 'List the topologies, with their levels and KPIs'),
        params: solutionParams,
        querystring: pageQuerySchema,
        response: { 200: pageSchema(topologySummarySchema) },
      },
    },
    async (request) => {
      const all = services.topologies.allOf(await hostedOf(services, request));
      await Promise.all(all.map((service) => service.settled()));
      return pageOf(
        all.map((service) => service.summary()),
        request.query
      );
    }
  );

  api.get(
    `${TOPOLOGY}/nodes`,
    {
      schema: {
        ...operation('Viewer', 'List nodes with their KPIs'),
        params,
        querystring: nodeQuerySchema,
        response: { 200: nodePageSchema },
      },
    },
    async (request) => (await serviceOf(request)).nodes(request.query)
  );

  api.post(
    `${TOPOLOGY}/nodes/remove`,
    {
      schema: {
        ...operation('Editor', 'Remove a leaf, a node or a whole branch'),
        params,
        body: nodeRemovalSchema,
        response: { 200: removedNodesSchema },
      },
    },
    async (request) => (await serviceOf(request)).remove(request.body)
  );

  api.get(
    `${TOPOLOGY}/fill`,
    {
      schema: {
        ...operation('Viewer', 'Say whether a topology can be filled, and how far its latest fill has come'),
        params,
        response: { 200: fillSchema },
      },
    },
    async (request) => (await serviceOf(request)).filler.status
  );

  api.post(
    `${TOPOLOGY}/fill`,
    {
      schema: {
        ...operation('Editor', 'Begin to fill a topology from what its streams have kept'),
        params,
        response: { 200: fillSchema },
      },
    },
    async (request) => (await serviceOf(request)).filler.startFill(request.caller.name)
  );

  api.get(
    `${TOPOLOGY}/history`,
    {
      schema: {
        ...operation('Viewer', 'Read the history of the KPIs above the leaves'),
        params,
        querystring: historyQuerySchema,
        response: { 200: historySchema },
      },
    },
    async (request) => ({ items: await (await serviceOf(request)).history(request.query) })
  );

  api.get(
    `${TOPOLOGY}/remotes`,
    {
      schema: {
        ...operation('Viewer', "List a front end's back ends, and how each last answered"),
        params,
        response: { 200: remoteListSchema },
      },
    },
    async (request) => ({ items: (await serviceOf(request)).remotes() })
  );

  api.post(
    `${TOPOLOGY}/merge`,
    {
      schema: {
        ...operation('Editor', 'Merge the back ends now, and answer when that is done'),
        params,
        response: { 200: remoteListSchema },
      },
    },
    async (request) => ({ items: await (await serviceOf(request)).merge() })
  );

  api.post(
    `${TOPOLOGY}/partials`,
    {
      bodyLimit: MAX_BODY_BYTES,
      schema: {
        ...operation('Viewer', 'Give a front end the partial states of the leaves'),
        params,
        body: partialRequestSchema,
        response: { 200: partialAnswerSchema },
      },
    },
    async (request) => (await serviceOf(request)).partials(request.body)
  );
};
