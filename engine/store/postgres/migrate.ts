import type { Change, Rewriter } from '../migration';

import type { Sql } from './sql';

/** One row at a time, since a block may be large. */
export function rewriterOn(sql: Sql): Rewriter {
  const rewrite = async (table: string, key: string, where: string, value: string, change: Change): Promise<void> => {
    for (const row of await sql<object>(`SELECT ${key} FROM weir.${table} WHERE ${where}`, value)) {
      const values = Object.values(row);
      const ofRow = `WHERE (${key}) = (${values.map((_, index) => `$${index + 1}`)})`;
      const [found] = await sql<{ content: Buffer }>(`SELECT content FROM weir.${table} ${ofRow}`, ...values);
      const changed = found && change(found.content);
      if (changed) {
        await sql(`UPDATE weir.${table} SET content = $${values.length + 1} ${ofRow}`, ...values, changed);
      }
    }
  };
  return {
    records: (kind, change) => rewrite('records', 'space, kind, id', 'kind = $1', kind, change),
    blocks: (prefix, change) => rewrite('blocks', 'space, owner, name, last', 'starts_with(name, $1)', prefix, change),
  };
}
