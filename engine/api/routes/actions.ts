import {
  SESSION_ACTIONS,
  type SessionAction,
  actionAnswerSchema,
  actionPreviewSchema,
  affectedSchema,
  sessionActionSchema,
  undoRequestSchema,
} from '../../model/api/sessions';
import { type Routes, SOLUTION, operation, solutionParams } from '../route';

const SUMMARIES: Record<SessionAction, string> = {
  timeout: 'Pin the timeout of open sessions',
  flush: 'Release open sessions now',
  delete: 'Delete open sessions; this can be undone for 24 hours',
};

export const actionRoutes: Routes = (api, { sessions }) => {
  const params = solutionParams;

  for (const action of SESSION_ACTIONS) {
    api.post(
      `${SOLUTION}/sessions/${action}`,
      {
        schema: {
          ...operation('Editor', SUMMARIES[action]),
          params,
          body: sessionActionSchema,
          response: { 200: actionAnswerSchema },
        },
      },
      ({ caller, receipt, params: { solution }, body }) => sessions.act({ ...caller, receipt }, solution, action, body)
    );
  }

  api.post(
    `${SOLUTION}/sessions/preview`,
    {
      schema: {
        ...operation('Viewer', 'Count what an action would affect'),
        params,
        body: sessionActionSchema,
        response: { 200: actionPreviewSchema },
      },
    },
    ({ caller, params: { solution }, body }) => sessions.preview(caller.org, solution, body)
  );

  api.post(
    `${SOLUTION}/sessions/undo`,
    {
      schema: {
        ...operation('Editor', 'Bring back deleted sessions'),
        params,
        body: undoRequestSchema,
        response: { 200: affectedSchema },
      },
    },
    ({ caller, params: { solution }, body }) => sessions.undo(caller, solution, body.activity)
  );
};
