import { type UseMutationResult, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';

import { grafanaRuleOf } from '../../alerting/rule';
import { STANDARD_GROUP, STANDARD_RULES } from '../../alerting/standardRules';
import { type ApiError, requestGrafana } from '../request';
import { useAction } from '../useAction';

import { createOnce } from './createOnce';
import { ensureFolder } from './folder';

const URL = '/api/v1/provisioning/alert-rules';
const queryKey = ['alertRules'];

/** Without it, Grafana's form would not let anyone edit the rule. */
const EDITABLE = { 'x-disable-provenance': 'true' };

export interface StoredRule {
  uid: string;
  title: string;
  isPaused?: boolean;
  data: Array<{ datasourceUid: string }>;
}

const listRules = (): Promise<StoredRule[]> => requestGrafana(URL);

export function useAlertRules(): UseQueryResult<StoredRule[]> {
  return useQuery({ queryKey, queryFn: listRules });
}

/** Makes those that are missing, on the data source with the given uid. */
export function useCreateStandardRules(): UseMutationResult<void, ApiError, string> {
  const client = useQueryClient();
  return useAction({
    async mutationFn(dataSourceUid, action) {
      const folderUID = await ensureFolder(action);
      for (const rule of STANDARD_RULES) {
        const json = { ...grafanaRuleOf(rule, dataSourceUid), folderUID, ruleGroup: STANDARD_GROUP };
        await createOnce(action, {
          find: async () => (await listRules()).find(({ uid }) => uid === rule.uid),
          create: () => requestGrafana<StoredRule>(URL, { method: 'POST', headers: EDITABLE, json }),
        });
      }
    },
    onSettled: () => client.invalidateQueries({ queryKey }),
  });
}
