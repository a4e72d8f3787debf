import { join } from 'node:path';
import { listen, send } from '../harness/http.js';
import { pay } from '../harness/ledger.js';
import { withApplication } from '../harness/stage.js';
import { keepingResults } from './results.js';

export const ports = [];

const [NORMAL, FULL] = [1, 2];

async function openCheckpointer({ folder, variant }) {
  const { SqliteSaver } = await import('@langchain/langgraph-checkpoint-sqlite');
  const saver = SqliteSaver.fromConnString(join(folder, 'checkpoints.db'));
  saver.setup();
  // As shipped it does not flush a commit.
  if (variant !== 'as-shipped') saver.db.pragma(`synchronous = ${FULL}`);
  const level = saver.db.pragma('synchronous', { simple: true });
  if (level !== (variant === 'as-shipped' ? NORMAL : FULL))
    throw new Error(`SQLite's synchronous is ${level}.`);
  return saver;
}

export async function application(place) {
  const { Annotation, Command, END, interrupt, START, StateGraph } = await import('@langchain/langgraph');
  const state = Annotation.Root({ payment: Annotation(), isApproved: Annotation(), receipt: Annotation() });
  const graph = new StateGraph(state)
    .addNode('ask', ({ payment }) => ({ isApproved: interrupt(payment) }))
    .addNode('pay', async ({ payment, isApproved }) => ({
      receipt: isApproved && (await pay(place.ports, payment)),
    }))
    .addEdge(START, 'ask')
    .addEdge('ask', 'pay')
    .addEdge('pay', END)
    .compile({ checkpointer: await openCheckpointer(place) });
  const advance = (thread, input) =>
    graph.invoke(input, { durability: 'sync', configurable: { thread_id: thread } });

  await listen(place.ports.worker, {
    async submit(payment) {
      const { __interrupt__: waits } = await advance(payment.orderId, { payment });
      if (!waits) throw new Error('The graph did not wait.');
    },
    approve: async ({ orderId }) => (await advance(orderId, new Command({ resume: true }))).receipt,
    resume: async ({ orderId }) => (await advance(orderId, null)).receipt,
  });
}

export function start(stage) {
  const { keep, result } = keepingResults();
  const toEnd = (path) => (orderId) => keep(orderId, send(stage.ports.worker, path, { orderId }));
  return withApplication(stage, {
    submit: (payment) => send(stage.ports.worker, '/submit', payment),
    approve: toEnd('/approve'),
    // A thread that a crash interrupted goes on only when it is asked to.
    resume: toEnd('/resume'),
    result,
  });
}
