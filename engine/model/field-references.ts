const PLAIN_NAME = /^[A-Za-z_]\w*$/;
const KEYWORDS = ['and', 'or', 'not', 'in', 'true', 'false', 'null'];

/** How an expression names a field. */
export function fieldReference(field: string): string {
  const isPlain = field.split('.').every((part) => PLAIN_NAME.test(part) && !KEYWORDS.includes(part));
  return isPlain ? field : `\`${field.replaceAll('`', '``')}\``;
}

const NAME = String.raw`[\w$\P{ASCII}]+`;
const TEXT = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const CALL_OR_MEMBER = String.raw`${NAME}\s*\(|\.${NAME}`;

/** Only a field is captured. The other tokens are matched so that nothing within them is taken for one. */
const TOKEN = new RegExp(`${TEXT}|${CALL_OR_MEMBER}|(\`(?:[^\`]|\`\`)+\`|${NAME}(?:\\.${NAME})*)`, 'gsu');

/** Names the stream that made a result, or for whoever reads it in a branch, the one that an event was sent to. */
export const STREAM_FIELD = 'meta.stream';

const STREAM = '`?meta\\.stream\\b`?';
const STREAM_LIST = String.raw`[[(](?:\s*(?:${TEXT})\s*,?)+`;
const STREAM_TEST = new RegExp(
  String.raw`${STREAM}\s*(?:[=!]=\s*(?:${TEXT})|(?:not\s+)?in\s*${STREAM_LIST})|(?:${TEXT})\s*[=!]=\s*${STREAM}|(${TEXT})`,
  'gsu'
);

/** Changes the names that an expression compares `meta.stream` with. */
export function withStreamsRenamed(expression: string, newName: (name: string) => string): string {
  const renamed = (text: string): string => text[0] + newName(text.slice(1, -1)) + text[0];
  return expression.replace(
    STREAM_TEST,
    (test, otherText) => otherText ?? test.replace(new RegExp(TEXT, 'gsu'), renamed)
  );
}

/** Stands for a stream among the renames of fields. */
export function streamEntry(name: string): string {
  return `${STREAM_FIELD}=${name}`;
}

/** A stream's name after these renames. */
export function streamAfter(name: string, renames: ReadonlyMap<string, string>): string {
  return renames.get(streamEntry(name))?.slice(streamEntry('').length) ?? name;
}

/** Has an expression read fields, and name streams, by their new names, which `renames` gives by their old ones. */
export function withFieldsRenamed(expression: string, renames: ReadonlyMap<string, string>): string {
  return withStreamsRenamed(expression, (name) => streamAfter(name, renames)).replace(
    TOKEN,
    (token, name: string | undefined) => {
      if (name === undefined || KEYWORDS.includes(name) || /^\d/.test(name)) {
        return token;
      }
      const field = name.startsWith('`') ? name.slice(1, -1).replaceAll('``', '`') : name;
      const renamed = renames.get(field);
      return renamed === undefined ? token : fieldReference(renamed);
    }
  );
}
