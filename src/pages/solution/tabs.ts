import type { IconName } from '@grafana/data';
import { type ComponentType, lazy } from 'react';

import { ActivityTab } from '../activity/ActivityTab';
import { AggregationTab } from '../aggregation/AggregationTab';
import { InspectTab } from '../inspect/InspectTab';
import { KpisTab } from '../kpis/KpisTab';
import { RejectedTab } from '../rejected/RejectedTab';
import { ResultsTab } from '../results/ResultsTab';

import type { TabProps } from './TabProps';

interface SolutionTab {
  /** The last part of its URL. */
  id: string;
  label: string;
  icon: IconName;
  /** It may be `lazy()`. */
  View: ComponentType<TabProps>;
}

export const TABS: readonly SolutionTab[] = [
  { id: 'aggregation', label: 'Aggregation', icon: 'layer-group', View: AggregationTab },
  { id: 'inspect', label: 'Inspect', icon: 'search', View: InspectTab },
  { id: 'streams', label: 'Streams', icon: 'process', View: lazy(() => import('../builder/streams/StreamsTab')) },
  { id: 'results', label: 'Results', icon: 'table', View: ResultsTab },
  { id: 'events', label: 'Events', icon: 'list-ul', View: lazy(() => import('../events/EventsTab')) },
  { id: 'rejected', label: 'Rejected', icon: 'exclamation-triangle', View: RejectedTab },
  { id: 'kpis', label: 'KPIs', icon: 'sitemap', View: KpisTab },
  { id: 'activity', label: 'Activity', icon: 'history', View: ActivityTab },
  { id: 'yaml', label: 'YAML', icon: 'file-alt', View: lazy(() => import('../builder/yaml/YamlTab')) },
];
