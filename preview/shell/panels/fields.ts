import {
  applyFieldOverrides,
  type DataFrame,
  type Field,
  type FieldConfig,
  FieldConfigOptionsRegistry,
  FieldType,
  getDisplayProcessor,
  getFieldDisplayName,
  getTimeZone,
} from '@grafana/data';
import { config } from '@grafana/runtime';
import { sceneGraph, type SceneObject } from '@grafana/scenes';

export interface ShownField extends Field {
  title: string;
  display: NonNullable<Field['display']>;
  /** Where the field's first data link leads from that row. */
  linkAt(row: number): string | undefined;
}

/** The fields of each frame, under a panel's defaults and with the scene's variables in their links. */
export function shownFields(frames: DataFrame[], defaults: FieldConfig, scene: SceneObject): ShownField[][] {
  const withDefaults = (field: Field): Field => ({
    ...field,
    config: { ...defaults, ...field.config, links: defaults.links ?? field.config.links },
  });
  const look = { theme: config.theme2, timeZone: getTimeZone() };
  return applyFieldOverrides({
    ...look,
    data: frames.map((frame) => ({ ...frame, fields: frame.fields.map(withDefaults) })),
    // The registry that would apply the defaults is filled by Grafana itself.
    fieldConfig: { defaults: {}, overrides: [] },
    fieldConfigRegistry: new FieldConfigOptionsRegistry(),
    replaceVariables: (text, scopedVars, format) => sceneGraph.interpolate(scene, text, scopedVars, format as string),
  }).map((frame) =>
    frame.fields.map((field) => ({
      ...field,
      title: getFieldDisplayName(field, frame),
      display: field.display ?? getDisplayProcessor({ field, ...look }),
      linkAt: (row) => field.getLinks?.({ valueRowIndex: row })[0]?.href,
    }))
  );
}

export function isNumber({ type }: Field): boolean {
  return type === FieldType.number;
}
