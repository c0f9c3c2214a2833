import { Problem } from '../../model/api/problem';
import type { Field, FieldConfig, Frame, Notice } from '../../model/query/frames';
import { MAX_POINTS } from '../../model/query/limits';
import { takesAll, type Display } from '../../model/query/parts';
import { asNumeric, toDouble } from '../../values/numbers';
import { counted } from '../refusals';

export type Labels = Record<string, string>;

export interface Series {
  /** What is measured: a metric, a value or a KPI. */
  name: string;
  /** Whose it is. With `name` they tell it from every other series. */
  labels: Labels;
  /** Ascending. Without them, `values` is one number. */
  times?: number[];
  values: Array<number | null>;
  /** How a legend calls its owner; by default the values of its labels. */
  caption?: string;
  /** How a legend calls what is measured; by default `name`. */
  title?: string;
  /** Follows any legend, in brackets. It is no label, since those identify an alert. */
  remark?: string;
  unit?: string;
}

export interface Presentation extends Display {
  overTime: boolean;
  /** The label that holds a series' name, and the names that the query asked for. */
  nameLabel: string;
  names: readonly string[];
  notices?: Notice[];
  linksOf?: (series: Series) => FieldConfig['links'];
}

/** A frame holds doubles. What is no number is null, since NaN would fire an alert. */
export function plotted(value: unknown): number | null {
  const number = asNumeric(value);
  return number !== undefined && Number.isFinite(toDouble(number)) ? toDouble(number) : null;
}

export function checkPointCount(series: readonly Series[]): void {
  const points = series.reduce((sum, { values }) => sum + values.length, 0);
  if (points > MAX_POINTS) {
    const advice = 'Ask for fewer series, or lower "Max data points"';
    throw new Problem(422, `The answer has ${counted(points)} points; the limit is ${counted(MAX_POINTS)}. ${advice}`);
  }
}

/** One frame for each series, in a shape that alert rules read. */
export function seriesFrames(series: readonly Series[], presentation: Presentation): Frame[] {
  checkPointCount(series);
  const type = presentation.overTime ? 'timeseries-multi' : 'numeric-multi';
  const contents = series.map((one) => ({ name: one.name, fields: fieldsOf(one, presentation) }));
  return (contents.length > 0 ? contents : [{ name: '', fields: [] }]).map((content, index) => ({
    ...content,
    type,
    notices: index === 0 ? (presentation.notices ?? []) : [],
  }));
}

function fieldsOf(series: Series, presentation: Presentation): Field[] {
  const { names, nameLabel, legend, unit, linksOf } = presentation;
  // Grafana joins two queries by equal labels, so a query for one name leaves that name out of them.
  const isOnlyName = names.length === 1 && !takesAll(names);
  const named = withLabel(series.labels, nameLabel, series.name);
  const title = legend ? fillLegend(legend, named) : defaultLegend(series, isOnlyName);
  const number: Field = {
    name: series.name,
    type: 'number',
    nullable: true,
    labels: isOnlyName ? series.labels : named,
    config: {
      displayNameFromDS: series.remark ? `${title} (${series.remark})` : title,
      unit: unit || series.unit,
      links: linksOf?.(series),
    },
    values: series.values,
  };
  return series.times ? [{ name: 'time', type: 'time', nullable: false, values: series.times }, number] : [number];
}

/** Never replaces a label, which could make two series equal. */
export function withLabel(labels: Labels, name: string, value: string): Labels {
  return Object.hasOwn(labels, name) ? withLabel(labels, `${name}_`, value) : { ...labels, [name]: value };
}

function fillLegend(legend: string, labels: Labels): string {
  const values = new Map(Object.entries(labels));
  return legend.replace(/\{\{([^{}]*)\}\}/g, (whole, name: string) => values.get(name.trim()) ?? whole);
}

function defaultLegend({ name, title = name, labels, caption }: Series, isOnlyName: boolean): string {
  const stateId =
    caption ??
    Object.values(labels)
      .map((text) => text || '(none)')
      .join(' / ');
  if (stateId === '') {
    return title;
  }
  return isOnlyName ? stateId : `${stateId}: ${title}`;
}
