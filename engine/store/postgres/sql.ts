/** Runs one statement, and gives its rows. */
export type Sql = <Row = unknown>(text: string, ...parameters: unknown[]) => Promise<Row[]>;
