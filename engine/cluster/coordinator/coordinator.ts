import { setMaxListeners } from 'node:events';

import type { FastifyRequest } from 'fastify';

import { type Api, operation } from '../../api/route';
import { buildApi } from '../../api/server';
import { clusterStatusSchema } from '../../model/api/cluster';
import { Problem } from '../../model/api/problem';
import { Runtime } from '../../partition/runtime';
import type { Share } from '../../partition/share';
import type { Transaction } from '../../partition/transaction';
import { hashOfToken } from '../../services/access/tokens';
import { upgradeSolutions } from '../../services/upgrade/upgrade';
import { startServices } from '../../start-services';
import { PostgresStore } from '../../store/postgres/postgres-store';
import type { SpaceClaim } from '../../store/postgres/space';
import { Censuses } from '../censuses';
import { Dispatch } from '../exchange/dispatch';
import { Inbox } from '../exchange/inbox';
import { drain } from '../exchange/messages';
import { Post } from '../exchange/post';
import type { Member, Running } from '../member';
import { COORDINATOR } from '../partitions';
import { Peers } from '../peers';
import { targetsOf } from '../stages';

import { clusterEditorOf, resumeInput } from './editor';
import { elsewhereOf } from './elsewhere';
import { Guard } from './guard';
import { metricsFor, warningsFor } from './health';
import { Operations } from './operations';
import { SpreadSessions } from './sessions';

export interface Coordinator extends Running {
  /** The whole API. It listens nowhere: the engine's gateway hands it requests. */
  api: Api;
  censuses: Censuses;
  /** The state ids of the streams whose sessions must wait for a connector. */
  awaiting(): Promise<string[]>;
}

function shareOf(post: Post, censuses: Censuses, peers: Peers): Share<Transaction> {
  const { member } = post;
  const guard = new Guard(post, censuses);
  return {
    outboxOf: (transaction, hosted) => new Dispatch(transaction, hosted, post),
    commit: (transactions, writes) => post.commit(transactions, writes),
    admit: ({ record }) => member.directory.admit(record.uid),
    survey: (...edit) => guard.survey(...edit),
    approve: (...edit) => guard.approve(...edit),
    elsewhere: (hosted) => elsewhereOf(hosted, member, censuses, peers),
  };
}

/** An ordinary engine with every service, but for its sessions, which the other partitions hold. */
export async function openCoordinator(
  member: Member,
  claim: SpaceClaim,
  url: string,
  solutionsDir: string | undefined
): Promise<Coordinator> {
  const { database, directory } = member;
  const store = new PostgresStore(claim);
  const post = new Post(member, store);
  const censuses = new Censuses(database);
  const peers = new Peers(member);
  await censuses.refresh();
  const runtime = await Runtime.open({ ...member, store, share: shareOf(post, censuses, peers) });
  const inbox = new Inbox(COORDINATOR, runtime, post);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const close = async (): Promise<void> => {
    closing.abort();
    await Promise.all([inbox.close(), runtime.close(), peers.close()]);
  };

  /** A request about a solution waits for the events acknowledged before it, but not until a dead engine is replaced. */
  const settle = async ({ caller, params }: FastifyRequest): Promise<void> => {
    const { solution = '' } = params as { solution?: string };
    const hosted = (await runtime.state({ org: caller.org, solution })).find(caller.org, solution);
    if (hosted) {
      await drain(
        database.sql,
        targetsOf(hosted.solution),
        AbortSignal.timeout(Math.ceil(member.settings.failoverAfter / 3)),
        () => directory.served
      );
    }
    await Promise.all([claim.confirm(), directory.refresh(), censuses.refresh()]);
  };

  try {
    await upgradeSolutions(runtime, {});
    inbox.start();
    const operations = new Operations(runtime, post, censuses, closing.signal, (cause) => claim.giveUp(cause));
    const sessions = new SpreadSessions({ member, runtime, censuses, peers, operations });
    await resumeInput(runtime);
    const gate = { runtime, adminTokenHash: hashOfToken(member.adminToken) };
    const services = await startServices(gate, solutionsDir, { sessions, edit: clusterEditorOf(runtime, sessions) });
    const api = await buildApi(
      {
        ...services,
        url,
        warningsFor: (all) => warningsFor(member, all),
        metricsFor: (all) => metricsFor(member, all),
      },
      false
    );
    api.addHook('preHandler', (request) =>
      settle(request).catch((error: Error) => {
        throw new Problem(503, `The cluster's home cannot answer just now: ${error.message}`);
      })
    );
    api.get(
      '/v1/cluster',
      {
        schema: {
          ...operation('Admin', "List a cluster's engines and partitions"),
          response: { 200: clusterStatusSchema },
        },
      },
      () => directory.status
    );
    await api.ready();
    await operations.resume();
    const awaiting = async (): Promise<string[]> =>
      [...runtime.latestState.solutions.values()]
        .flatMap(({ solution }) => [...solution.stages.values()])
        .flatMap(({ step, stream }) => (step.aggregator?.hold.awaitsInput ? stream.address : []));
    return { api, censuses, awaiting, close, notice: (content) => inbox.notice(content) };
  } catch (error) {
    await close();
    throw error;
  }
}
