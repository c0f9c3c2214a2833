import type { UseMutationResult } from '@tanstack/react-query';
import { useNavigate } from 'react-router';

import { forgetRemembered } from '../../../data/remembered';
import type { ApiError } from '../../../data/request';
import { useCreateSolution } from '../../../data/solutions';
import { useAction } from '../../../data/useAction';
import { paths } from '../../../navigation/paths';
import { readSource } from '../definition/document';
import { partsOf, STREAMS } from '../definition/edits';
import { keepSample } from '../trial/sample';

import type { Template } from './template';

export interface Creation extends Partial<Pick<Template, 'sample' | 'tables'>> {
  name: string;
  yaml: string;
}

/** Creates a solution and opens its Streams tab. A sample is only offered there: nothing of it is stored. */
export function useCreate(): UseMutationResult<void, ApiError, Creation> {
  const create = useCreateSolution();
  const navigate = useNavigate();
  return useAction({
    async mutationFn({ name, yaml, sample, tables = {} }) {
      await create.mutateAsync({
        name,
        yaml,
        tables: Object.entries(tables).map(([table, rows]) => ({ name: table, format: 'csv', base64: btoa(rows) })),
      });
      forgetRemembered(name);
      const [first] = partsOf(readSource(yaml) ?? {}, STREAMS);
      if (first && sample !== undefined) {
        keepSample(name, String(first.name), new File([sample], 'sample.csv'));
      }
      navigate(paths.solution(name, 'streams'));
    },
  });
}
