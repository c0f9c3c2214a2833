// Runs the SQL in its argument. It is plain JavaScript so that no compiler's start counts against DuckDB.
import { DuckDBInstance } from '@duckdb/node-api';

const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
await (await instance.connect()).run(process.argv[2]);
