import { type ConnectorDefinition, connectorKindOf } from '../../model/definition/connectors';
import type { Stream } from '../../streams/stream';

type Settings = Partial<Record<'url' | 'brokers' | 'topic' | 'clientId', unknown>>;

/** What two connectors must have in common to be the same one. */
export type Likeness = (connector: ConnectorDefinition) => unknown;

function keyOf(name: string): string {
  return `id/${name}`;
}

/** Names all that a connector stores, here and at its broker, and outlasts a rename. By default it is the name. */
export function connectorIdOf({ positions }: Stream, name: string): string {
  return positions.get(keyOf(name)) ?? name;
}

/** All that says how a connector works: not its name, nor where a new output begins. */
export function settingsOf(connector: ConnectorDefinition): [kind: string, settings: Settings] {
  const kind = connectorKindOf(connector);
  return [kind, (connector as Record<string, unknown>)[kind] as Settings];
}

const destinationOf: Likeness = (connector) => {
  const [kind, { url, brokers, topic }] = settingsOf(connector);
  return [kind, url, brokers, topic];
};

/** The closest first. What a connector talks to counts for more than its name, since two may swap their names. */
export const LIKENESSES: readonly Likeness[] = [
  (connector) => [connector.name, settingsOf(connector)],
  settingsOf,
  (connector) => [connector.name, destinationOf(connector)],
  destinationOf,
  ({ name }) => name,
];

/** For the connectors after an edit that were there before it: what they were. */
export function pairConnectors<Connector extends ConnectorDefinition>(
  before: readonly Connector[],
  after: readonly Connector[],
  likenesses: readonly Likeness[]
): Map<Connector, Connector> {
  const pairs = new Map<Connector, Connector>();
  const free = new Set(before);
  for (const likeness of likenesses) {
    for (const connector of after.filter((each) => !pairs.has(each))) {
      const earlier = [...free].find((old) => JSON.stringify(likeness(old)) === JSON.stringify(likeness(connector)));
      if (earlier) {
        pairs.set(connector, earlier);
        free.delete(earlier);
      }
    }
  }
  return pairs;
}

/** Gives each of the stream's connectors the id of the one that it was, or a new one. */
export function passOnIds(
  stream: Stream,
  before: readonly ConnectorDefinition[],
  pairs: ReadonlyMap<ConnectorDefinition, ConnectorDefinition>,
  revision: number
): void {
  const earlierIds = new Map(before.map((old) => [old, connectorIdOf(stream, old.name)]));
  const taken = new Set(earlierIds.values());
  before.forEach(({ name }) => stream.positions.delete(keyOf(name)));
  for (const connector of [...stream.definition.inputs, ...stream.definition.outputs]) {
    const { name } = connector;
    const earlier = pairs.get(connector);
    const id = (earlier && earlierIds.get(earlier)) ?? (taken.has(name) ? `${name}#${revision}` : name);
    if (id !== name) {
      stream.positions.set(keyOf(name), id);
    }
  }
}
