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

/** Has an expression read fields by their new names, which `renames` gives by their old ones. */
export function withFieldsRenamed(expression: string, renames: ReadonlyMap<string, string>): string {
  return expression.replace(TOKEN, (token, name: string | undefined) => {
    if (name === undefined || KEYWORDS.includes(name) || /^\d/.test(name)) {
      return token;
    }
    const field = name.startsWith('`') ? name.slice(1, -1).replaceAll('``', '`') : name;
    const renamed = renames.get(field);
    return renamed === undefined ? token : fieldReference(renamed);
  });
}
