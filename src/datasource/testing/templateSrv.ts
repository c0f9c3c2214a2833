import type { TypedVariableModel } from '@grafana/data';
import type { TemplateSrv } from '@grafana/runtime';

const REFERENCE = /\$(\w+)|\$\{(\w+)\}/g;

/** A dashboard with these variables. A list is the choice of one that allows several values. */
export function templateSrvOf(values: Record<string, string | string[]>): TemplateSrv {
  const replace: TemplateSrv['replace'] = (target = '', scopedVars, format) =>
    target.replace(REFERENCE, (reference, bare?: string, braced = '') => {
      const value = scopedVars?.[bare ?? braced]?.value ?? values[bare ?? braced];
      return value === undefined ? reference : (typeof format === 'function' ? format : String)(value);
    });
  return {
    replace,
    getVariables: () => Object.keys(values).map((name) => ({ name, type: 'query' }) as TypedVariableModel),
    containsTemplate: (target = '') => replace(target) !== target,
    updateTimeRange: () => undefined,
  };
}
