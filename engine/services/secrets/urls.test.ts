import { readDefinition } from '../../formats/definition';
import { Keys } from '../../partition/secret-keys';
import { loadSandbox } from '../../sandbox/quickjs';

import { hideUrls, revealUrls, wholeUrl, withoutUrls } from './urls';

const URL = 'https://hooks.example.com/T0/sesame?key=sesame&a=1';
const keys = new Keys('a key for this test');

let sandbox;

beforeAll(async () => {
  sandbox = await loadSandbox();
});

function save(text, current = undefined) {
  return { org: 1, name: 'test', ...hideUrls(keys, 1, current, { text, ...readDefinition(text, sandbox) }) };
}

const withOutputs = (outputs, head = '') =>
  `${head}name: test\nstreams:\n  - name: s\n    functions: []\n    outputs:\n${outputs.replace(/^(?=.)/gm, '      ')}`;
const withUrl = (url, head = '') => withOutputs(`- name: a\n  webhook:\n    url: ${url}\n    batch: 5 # stays\n`, head);
const urlsOf = ({ definition }) => definition.streams[0].outputs.map(({ webhook }) => webhook.url);

function expectHidden(text) {
  const { source, definition } = readDefinition(text, sandbox);
  const record = save(text);
  expect(JSON.stringify(record)).not.toContain('sesame');
  expect(readDefinition(record.text, sandbox).source).toEqual(record.source);
  expect(urlsOf(record).map((url) => wholeUrl(keys, record, url))).toEqual(urlsOf({ definition }));

  const revealed = revealUrls(keys, record);
  expect([revealed.source, readDefinition(revealed.text, sandbox).source]).toEqual([source, source]);
  expect([save(text, record), save(record.text, record)]).toEqual([record, record]);
  return revealed.text;
}

describe("a webhook's URL", () => {
  it.each([
    ['plain', withUrl(URL)],
    ['in single quotes', withUrl(`'${URL}'`)],
    ['in double quotes, with spaces round it', withUrl(`" ${URL} "`)],
    ['with signs of regular expressions', withUrl(`'${URL}$&(.*)[$1'`)],
    ['in a literal block', withUrl(`|\n      ${URL}`)],
    ['in a folded block', withUrl(`>- # ${URL}\n      ${URL}`)],
    ['with Windows line ends', withUrl(URL).replaceAll('\n', '\r\n')],
    ['with an odd origin', withUrl('HTTPS://Hooks.Example.com:443?sesame')],
    ['at an IPv6 address', withUrl('http://[::1]:9/sesame')],
    ['copied to comments', withUrl(`${URL} # ${URL}`, `# See ${URL}.\n`) + `# ${URL}`],
    ['copied to a description', withUrl(URL, `description: Posts to ${URL}, hourly\n`)],
    ['as an alias of a description', withUrl('*url', `description: &url ${URL}\n`)],
    ['in a flow map', withOutputs(`- { name: a, webhook: { url: '${URL},b' } }\n`)],
    [
      'behind anchors and merge keys',
      withOutputs(
        `- { name: a, webhook: &hook { url: &url '${URL}' } }\n- { name: b, webhook: *hook }\n` +
          `- { name: c, webhook: { <<: *hook, batch: 2 } }\n- { name: d, webhook: { url: *url } }\n` +
          `- { name: e, webhook: { <<: [{ url: '${URL}e' }] } }\n`
      ),
    ],
    [
      'in JSON',
      JSON.stringify({
        name: 'test',
        streams: [{ name: 's', functions: [], outputs: [{ name: 'a', webhook: { url: URL } }] }],
      }),
    ],
  ])('is hidden, and revealed as it was written: %s', (_, text) => {
    expect(expectHidden(text)).toBe(text);
  });

  it.each([
    ['escapes', `"${URL.replaceAll('/', '\\/').replace('&', '\\u0026')}"`],
    ['a doubled quote', `'${URL}''s'`],
    ['two lines', `"https://hooks.example.com/sesame\\\n      /sesame"`],
  ])('is hidden, and revealed with the same meaning: %s', (_, url) => {
    expect(expectHidden(withUrl(url))).toContain('batch: 5 # stays');
  });

  it('is put in quotes where its placeholder needed none', () => {
    const record = save(withUrl(`${URL},{b}`));
    const edited = save(withOutputs(`- { name: a, webhook: { url: ${urlsOf(record)[0]} } } # stays\n`), record);
    expect(revealUrls(keys, edited).text).toContain(`{ url: "${URL},{b}" } } # stays`);
  });

  it('stays hidden in a comment after its output is gone', () => {
    expect(save(withUrl('https://example.com', `# url: ${URL}\n`), save(withUrl(URL))).text).not.toContain('sesame');
  });

  it('never changes a function, and is never revealed into one', () => {
    const filtering = (url, filter) => withUrl(url).replace('[]', `[{ name: f, filter: 'to == "${filter}"' }]`);
    const record = save(filtering(URL, URL));
    expect(record.source.streams[0].functions[0].filter).toBe(`to == "${URL}"`);
    const [placeholder] = urlsOf(record);
    expect(revealUrls(keys, save(filtering(placeholder, placeholder), record)).text).toBe(filtering(URL, placeholder));
  });

  it('is cut from a message', () => {
    expect(withoutUrls(`line 3, at "${URL}" and more`)).toBe('line 3, at "https://hooks.example.com/… and more');
  });
});
