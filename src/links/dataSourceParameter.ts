import type { DataFrame } from '@grafana/data';

import { withQuery } from '../navigation/paths';

/** A link into the app names the data source that it came from, since that may use another engine than the pages. */
export function fromDataSource(path: string, uid: string | undefined): string {
  return withQuery(path, { datasource: uid });
}

/** The engine writes these links, and does not know by which data source it was asked. */
export function withLinksFrom(frame: DataFrame, uid: string): DataFrame {
  const fields = frame.fields.map((field) => {
    const links = field.config.links?.map((link) => ({ ...link, url: fromDataSource(link.url, uid) }));
    return links ? { ...field, config: { ...field.config, links } } : field;
  });
  return { ...frame, fields };
}
