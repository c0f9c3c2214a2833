import type { Holding, Loss } from '../../model/api/edits';
import {
  type ConnectorDefinition,
  type InputDefinition,
  type OutputDefinition,
  connectorKindOf,
} from '../../model/definition/connectors';
import type { Hosted } from '../../partition/hosted';
import { resultsLedger } from '../../partition/ledgers';
import type { Solution } from '../../solution/solution';
import type { Store, Write } from '../../store/store';
import type { Stream } from '../../streams/stream';

import { LIKENESSES, type Likeness, pairConnectors, passOnIds, settingsOf } from './connector-ids';
import { OutputState, expiredUpTo } from './output-state';

/** Results after this number are still owed to an output. */
export function deliveredUpTo(stream: Stream): number {
  return Math.min(...stream.definition.outputs.map(({ name }) => new OutputState(stream, name).cursor));
}

/** An MQTT session is the broker's and the client's, whatever topics it subscribes to. */
const sessionOf: Likeness = (input) => {
  const [kind, { url, clientId }] = settingsOf(input);
  return [kind, url, clientId];
};

function pairInputs(before: Stream | undefined, after: Stream | undefined): Map<InputDefinition, InputDefinition> {
  return pairConnectors(before?.definition.inputs ?? [], after?.definition.inputs ?? [], [...LIKENESSES, sessionOf]);
}

/** An output that comes as another of its kind goes takes its place. */
export function pairOutputs(
  before: Stream | undefined,
  after: Stream | undefined
): Map<OutputDefinition, OutputDefinition> {
  const likenesses = [...LIKENESSES, connectorKindOf];
  return pairConnectors(before?.definition.outputs ?? [], after?.definition.outputs ?? [], likenesses);
}

/** What an edit does to the results that a stream's outputs have not delivered, those set aside included. */
export async function planOutputsEdit(
  store: Store,
  hosted: Hosted,
  before: Stream,
  after: Stream | undefined
): Promise<{ keeps: Holding[]; loses: Loss[] }> {
  const [keeps, loses]: [Holding[], Loss[]] = [[], []];
  const successors = new Map(Array.from(pairOutputs(before, after), ([output, earlier]) => [earlier, output]));
  for (const output of before.definition.outputs) {
    const state = new OutputState(before, output.name);
    const expired = state.cursor === 0 ? await expiredUpTo(store, hosted, before) : 0;
    const held = { what: 'undeliveredResults', count: state.lagIn(hosted, expired) + state.refusedCount } as const;
    const successor = successors.get(output);
    if (held.count > 0 && after && successor) {
      keeps.push({ ...held, of: `${after.name}/${successor.name}` });
    } else if (held.count > 0) {
      loses.push({ ...held, of: `${before.name}/${output.name}`, cause: `${after ? 'it' : 'its stream'} is removed` });
    }
  }
  return { keeps, loses };
}

/** The messages that an edit would end with an MQTT input's session. Only those that a paused input has seen are known. */
export function messagesLostTo(hosted: Hosted, before: Stream, after: Stream | undefined): Loss[] {
  const kept = [...pairInputs(before, after).values()];
  const ended = before.definition.inputs.filter((input) => input.mqtt && !input.mqtt.clientId && !kept.includes(input));
  const cause = `${after ? 'it' : 'its stream'} is removed, and its broker drops these and any more`;
  return hosted
    .connectors()
    .flatMap(({ stream, name, state, lag }) =>
      stream === before.name && state === 'paused' && lag && ended.some((input) => input.name === name)
        ? { what: 'waitingMessages', of: `${stream}/${name}`, count: lag, cause }
        : []
    );
}

function dropRemovedOutputs(hosted: Hosted, before: Stream): Write[] {
  const kept = [...pairOutputs(before, hosted.solution.streamWithId(before.id)).values()];
  return before.definition.outputs
    .filter((output) => !kept.includes(output))
    .flatMap(({ name }) => {
      const state = new OutputState(before, name);
      state.forget();
      return [state.refusedLedger, state.resendLedger].filter((ledger) => hosted.ledgerEnds.has(ledger));
    })
    .map((ledger) => hosted.dropLedger(ledger));
}

function placeConnectors(hosted: Hosted, stream: Stream, before: Stream | undefined): void {
  const { inputs = [], outputs = [] } = before?.definition ?? {};
  const inputPairs = pairInputs(before, stream);
  const outputPairs = pairOutputs(before, stream);
  const pairs = new Map<ConnectorDefinition, ConnectorDefinition>([...inputPairs, ...outputPairs]);
  passOnIds(stream, [...inputs, ...outputs], pairs, hosted.record.revision);

  // Where only their kind says which output replaces which, each is owed all that any of them was.
  const recognised = pairConnectors(outputs, stream.definition.outputs, LIKENESSES);
  const others = stream.definition.outputs.filter((output) => !recognised.has(output));
  const replaced = others
    .filter((output) => outputPairs.has(output))
    .map((output) => ({ kind: connectorKindOf(output), cursor: new OutputState(stream, output.name).cursor }));
  for (const output of others) {
    const inherited = replaced.filter(({ kind }) => kind === connectorKindOf(output)).map(({ cursor }) => cursor);
    const fresh = output.start === 'earliest' ? 0 : hosted.ledgerEnd(resultsLedger(stream));
    new OutputState(stream, output.name).cursor = inherited.length > 0 ? Math.min(...inherited) : fresh;
  }
}

/**
 * Lets renamed connectors keep what they hold, and gives new outputs their cursors in the commit that adds them, so
 * that no result slips by. Returns the writes that delete what removed outputs had set aside.
 */
export function placeCursors(hosted: Hosted, previous: Solution | undefined): Write[] {
  const writes = [...(previous?.streams.values() ?? [])].flatMap((before) => dropRemovedOutputs(hosted, before));
  hosted.solution.streams.forEach((stream) => placeConnectors(hosted, stream, previous?.streamWithId(stream.id)));
  return writes;
}
