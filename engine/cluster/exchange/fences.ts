import type { Sql } from '../../store/postgres/database';

/*
 * An edit that strands sessions is allowed only while there are none, and a runtime may learn of it a moment late.
 * So the edit raises a revision fence before each stage that it retires, and a commit that would put anything into
 * such a stage by an earlier revision fails. The lock makes each of the two see the other.
 */
const LOCK = "hashtext('weir.floors')";

/** Every commit waits behind an edit that waits for the lock. */
const LOCK_WAIT_MS = 3000;

/** The revision by which something is put into a stage, by the stage's state id. */
export type Uses = Map<string, number>;

export async function checkFences(sql: Sql, uses: Uses): Promise<void> {
  await sql(`SELECT pg_advisory_xact_lock_shared(${LOCK})`);
  const outdated = await sql(
    `SELECT FROM weir.floors JOIN unnest($1::text[], $2::integer[]) AS used (owner, revision) USING (owner)
     WHERE used.revision < floors.revision`,
    [...uses.keys()],
    [...uses.values()]
  );
  if (outdated.length > 0) {
    throw new Error('the solution has just been changed');
  }
}

/** From here to the end of the transaction, nothing is put into any stage. */
export async function raiseFences(sql: Sql, owners: readonly string[], revision: number): Promise<void> {
  await sql(`SET LOCAL lock_timeout = ${LOCK_WAIT_MS}; SELECT pg_advisory_xact_lock(${LOCK})`);
  await sql(
    'INSERT INTO weir.floors SELECT unnest($1::text[]), $2 ON CONFLICT (owner) DO UPDATE SET revision = $2',
    owners,
    revision
  );
}
