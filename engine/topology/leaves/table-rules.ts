import { MAX_REMOTES, type RemoteDefinition } from '../../model/definition/topology';
import { Rejection } from '../../values/errors';
import { groupText } from '../../values/grouping';

import { refuseCycle } from './cycles';
import type { Feed } from '../plan/feed';
import type { Groups } from './groups';
import type { Rules } from './intake';
import { placingFields, type Level } from '../plan/level';
import { remoteOf } from './listed-remote';
import type { Plan } from '../plan/plan';

export function leafRules(plan: Plan, feed: Feed, level: Level): Rules {
  const { overLeaves } = plan.kpis;
  const measured = overLeaves.flatMap(({ fields }) => fields).filter((name) => name !== 'stale');
  const removeFields = level.stream === undefined ? level.removeFields : [];
  return {
    holds: 'leaves',
    part: level.name,
    feed,
    fields: [...placingFields([level, ...plan.leafPath]), ...removeFields, ...measured],
    signature: JSON.stringify(level.key.fields),
    staleAfterMs: plan.staleAfterMs,
    keyOf: (data) => level.key.one(data, level.name),
    removes: level.removeFields.length > 0 ? level.removes : undefined,
    check: (_, data) => {
      if (!level.removes(data)) {
        plan.stepsOf(plan.leafPath, data);
        const fresh = plan.asFresh(data);
        overLeaves.forEach((measure) => measure.read(fresh));
      }
    },
    checkGroups: (groups) => {
      refuseAmbiguous(level, groups, '"removeWhen"', removeFields);
      for (const measure of overLeaves.filter((each) => !each.addsUpGroups(groups))) {
        refuseAmbiguous(level, groups, `the KPI "${measure.name}"`, measure.fields);
      }
    },
  };
}

export function levelRules(plan: Plan, feed: Feed, level: Level): Rules {
  const path = plan.pathAbove(level);
  const measures = plan.kpis.overLevel[level.index] ?? [];
  const keys = (level.parent ? [level.ownKey, level.parent] : [level.ownKey]).map(({ fields }) => fields);
  const { removeWhen } = plan.definition.levels[level.index] ?? {};
  const checkGroups = (groups: Groups): void => {
    refuseAmbiguous(level, groups, '"removeWhen"', level.removeFields);
    measures.forEach(({ name, fields }) => refuseAmbiguous(level, groups, `the KPI "${name}"`, fields));
  };
  return {
    holds: 'nodes',
    part: level.name,
    feed,
    fields: [...keys.flat(), ...level.labelFields, ...level.removeFields, ...placingFields(path)],
    signature: JSON.stringify([keys, level.parent && removeWhen]),
    keyOf: (data) => level.ownKey.one(data, level.name),
    removes: level.removeFields.length > 0 ? level.removes : undefined,
    checkLinks: (table, key, data) => refuseCycle(level, table, key, level.linksOf(data)),
    check: (_, data) => {
      if (!level.removes(data)) {
        level.peersAbove(data);
        plan.stepsOf(path, data);
        measures.filter((measure) => plan.kpis.readsOwnValuesOnly(measure)).forEach((measure) => measure.read(data));
      }
    },
    // Cycles are refused row by row, and several rows together could name a parent that none was checked for.
    checkGroups: level.parent ? undefined : checkGroups,
  };
}

export function remoteRules(feed: Feed, listRemotes: () => readonly RemoteDefinition[]): Rules {
  return {
    holds: 'remotes',
    part: 'merge',
    feed,
    fields: ['name', 'url', 'secret'],
    signature: '',
    keyOf: (data) => groupText(data.name, '"name"'),
    removes: (data) => !remoteOf(data),
    check: (key, data) => {
      const listed = listRemotes();
      if (remoteOf(data) && listed.length >= MAX_REMOTES && !listed.some(({ name }) => name === key)) {
        throw new Rejection(`a front end has at most ${MAX_REMOTES} back ends`);
      }
    },
    checkGroups: undefined,
  };
}

function refuseAmbiguous(level: Level, groups: Groups, reader: string, fields: readonly string[]): void {
  const field = fields.find((name) => groups.isAmbiguous(name));
  if (field !== undefined) {
    const finer = groups.causesOf(field).map((name) => `"${name}"`);
    throw new Rejection(
      `${reader} reads "${field}", of which the groups of this ${level.name} have no one value; ` +
        `add ${finer.join(' and ')} to the level's key, or group without it`
    );
  }
}
