import { z } from 'zod';

import {
  CORRECTIONS,
  type CorrectionKind,
  correctionAnswerSchema,
  correctionJobSchema,
  correctionJobsSchema,
  recomputeRequestSchema,
  retractRequestSchema,
} from '../../model/api/corrections';
import { type Routes, SOLUTION, STREAM, operation, solutionParams, streamParams } from '../route';

const SUMMARIES: Record<CorrectionKind, string> = {
  retract: 'Take kept events back, or see what that would change',
  restore: 'Bring retracted events back, or see what that would change',
  recompute: "Run kept events through today's definition and tables, or see what that would change",
};

const jobParams = solutionParams.extend({ job: z.coerce.number<number>().int().min(1) });

export const correctionRoutes: Routes = (api, { corrections }) => {
  for (const kind of CORRECTIONS) {
    api.post(
      `${STREAM}/${kind}`,
      {
        schema: {
          ...operation('Editor', SUMMARIES[kind]),
          params: streamParams,
          body: kind === 'recompute' ? recomputeRequestSchema : retractRequestSchema,
          response: { 200: correctionAnswerSchema },
        },
      },
      async ({ caller, params, body }, reply) => {
        const order = { ...params, kind, request: body };
        if (body.apply) {
          return { job: await corrections.start(caller, order) };
        }
        const abandoned = new AbortController();
        reply.raw.once('close', () => abandoned.abort());
        return { plan: await corrections.plan(caller, order, abandoned.signal) };
      }
    );
  }

  api.get(
    `${SOLUTION}/jobs`,
    {
      schema: {
        ...operation('Viewer', 'List the retractions and recomputations that are under way, and the latest others'),
        params: solutionParams,
        response: { 200: correctionJobsSchema },
      },
    },
    async ({ caller, params }) => ({ items: await corrections.list(caller.org, params.solution) })
  );

  const ofOneJob = { params: jobParams, response: { 200: correctionJobSchema } };
  api.get(
    `${SOLUTION}/jobs/:job`,
    { schema: { ...operation('Viewer', 'See how far a job has come'), ...ofOneJob } },
    ({ caller, params }) => corrections.one(caller.org, params.solution, params.job)
  );

  api.delete(
    `${SOLUTION}/jobs/:job`,
    { schema: { ...operation('Editor', 'Cancel a job; the periods that it has done stay done'), ...ofOneJob } },
    ({ caller, params }) => corrections.cancel(caller, params.solution, params.job)
  );
};
