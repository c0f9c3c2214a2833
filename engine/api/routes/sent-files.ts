import { fileLookupSchema, fileMatchesSchema } from '../../model/api/sent-files';
import type { Runtime } from '../../partition/runtime';
import { lookUpFile } from '../../services/sent-files/lookup';
import { type Api, STREAM, operation, streamParams } from '../route';

export function fileLookupRoute(api: Api, runtime: Runtime): void {
  api.post(
    `${STREAM}/files/lookup`,
    {
      schema: {
        ...operation('Ingest', 'Find what a stream has had of a file'),
        description: 'For `weir send` and uploads, which then send only what is new. It changes nothing.',
        params: streamParams,
        body: fileLookupSchema,
        response: { 200: fileMatchesSchema },
      },
    },
    async ({ caller, params, body }) => {
      const hosted = await runtime.hosted(caller.org, params.solution);
      return lookUpFile(runtime, hosted, hosted.solution.stream(params.stream), body);
    }
  );
}
