import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';

import { Marked } from 'marked';
import { gfmHeadingId } from 'marked-gfm-heading-id';

import { APP, DATA_SOURCE } from '../../engine/grafana/layout';
import { PROJECT_ROOT } from '../bundle';

const MANUAL_FOLDER = 'manual';

/** Grafana shows these on a plugin's page. */
const FRONT_PAGES = ['README.md', 'CHANGELOG.md'];

/** Relative to Grafana's <base>, so that it holds under a sub-path. Its sanitiser drops an address without the dot. */
const SERVED_AT = `./public/plugins/${APP.id}/${MANUAL_FOLDER}`;

const STYLE = `
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
  body { max-width: 60rem; margin: auto; padding: 1rem; overflow-wrap: break-word }
  img { max-width: 100% }
  pre, table { display: block; overflow-x: auto }
  pre { padding: 0.75rem; background: #8882 }
  table { border-collapse: collapse }
  th, td { border: 1px solid #8886; padding: 0.25rem 0.5rem; text-align: left; vertical-align: top }`;

const isRelative = (href: string): boolean => !/^(\w+:|#)/.test(href);
const isShipped = (file: string): boolean => /^(docs\/.*\.\w+|LICENSE)$/.test(file) || FRONT_PAGES.includes(file);
const asHtml = (href: string): string => href.replace(/\.md(?=#|$)/, '.html');

/** A link to a folder, or to the project's source, becomes plain text. */
function pageOf(file: string, markdown: string): string {
  const marked = new Marked(gfmHeadingId(), {
    renderer: {
      link({ href, tokens }) {
        if (!isRelative(href)) {
          return false;
        }
        const text = this.parser.parseInline(tokens);
        const target = path.join(path.dirname(file), href.replace(/#.*/, ''));
        return isShipped(target) ? `<a href="${asHtml(href)}">${text}</a>` : text;
      },
    },
  });
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Weir: ${path.basename(file, '.md')}</title>
<style>${STYLE}</style>
${marked.parse(markdown, { async: false })}`;
}

/** Grafana takes a link with no `target` for one of its own pages. */
function forPluginPage(markdown: string): string {
  return markdown.replace(/(!?)\[([^[\]]+)]\(([^)\s]+)\)/g, (link, isImage: string, text: string, href: string) => {
    if (!isRelative(href)) {
      return link;
    }
    const address = `${SERVED_AT}/${asHtml(href)}`;
    return isImage ? `![${text}](${address})` : `<a href="${address}" target="_blank">${text}</a>`;
  });
}

/** Writes the README and the changelog into a plugin folder, with the docs that they link to as pages. */
export async function writeManual(pluginDir: string): Promise<void> {
  const manualDir = path.join(pluginDir, MANUAL_FOLDER);
  const read = (file: string): Promise<string> => readFile(path.join(PROJECT_ROOT, file), 'utf8');
  const isMarkdown = (file: string): boolean => file.endsWith('.md');

  for (const source of ['docs', 'LICENSE']) {
    const filter = (file: string): boolean => !isMarkdown(file);
    await cp(path.join(PROJECT_ROOT, source), path.join(manualDir, source), { recursive: true, filter });
  }
  const docs = (await readdir(path.join(PROJECT_ROOT, 'docs'), { recursive: true })).filter(isMarkdown);
  for (const file of [...FRONT_PAGES, ...docs.map((name) => path.join('docs', name))]) {
    await writeFile(path.join(manualDir, asHtml(file)), pageOf(file, await read(file)));
  }

  for (const { folder } of [APP, DATA_SOURCE]) {
    await mkdir(path.join(pluginDir, folder), { recursive: true });
    for (const file of FRONT_PAGES) {
      await writeFile(path.join(pluginDir, folder, file), forPluginPage(await read(file)));
    }
  }
}
