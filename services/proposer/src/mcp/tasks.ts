import { currentRevisionOf } from '@countersign/core';
import { refusalForError } from '@countersign/http';
import { findVisible } from '@countersign/identity';
import { commandProposal, type LoadedProposal } from '@countersign/log';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { DetailedTask, Task, TaskStore } from '@modelcontextprotocol/server/ext/tasks';
import type { Exchange } from './exchange.ts';
import { describeStatus, resultOf, statusOf, updatedAtOf, viewOf, type View } from './views.ts';

const POLL_INTERVAL_MS = 2000;

/**
 * An MCP task is a proposal or a plan, under the same id. An `unknown` one counts as working, since its outcome may still be
 * found.
 */
export const workingTaskOf = (exchange: Exchange, view: View): Task & { status: 'working' } => ({
  taskId: view.id,
  status: 'working',
  statusMessage: describeStatus(exchange, view),
  createdAt: view.proposedAt,
  lastUpdatedAt: updatedAtOf(view),
  ttlMs: null,
  pollIntervalMs: POLL_INTERVAL_MS,
});

async function detailedTaskOf(exchange: Exchange, found: LoadedProposal): Promise<DetailedTask> {
  const view = await viewOf(exchange, found);
  const task = workingTaskOf(exchange, view);
  if (!view.final) return task;
  if (statusOf(view) === 'cancelled') return { ...task, status: 'cancelled' };
  return { ...task, status: 'completed', result: resultOf(exchange, view) };
}

/** Reads the log on every access, as the caller may see it, so it holds nothing of its own. */
export function taskStoreOf(exchange: Exchange): TaskStore {
  const { proposer, principal } = exchange;
  async function withVisible<Value>(id: string, use: (found: LoadedProposal) => Value | Promise<Value>) {
    try {
      const found = await findVisible(proposer, principal, id);
      return found.ok ? await use(found.value) : undefined;
    } catch (error) {
      proposer.logger.error({ err: error }, 'An MCP task could not be reached.');
      throw new ProtocolError(ProtocolErrorCode.InternalError, refusalForError(error).message);
    }
  }
  async function cancel({ operation, proposal }: LoadedProposal): Promise<true> {
    const { id } = currentRevisionOf(operation, proposal);
    // Too late is no error: the task then ends as its proposal does.
    await withVisible(id, () =>
      commandProposal(proposer, id, { type: 'CancelProposal', by: principal.name }),
    );
    return true;
  }
  return {
    create: () => Promise.reject(new Error('A task is made by proposing.')),
    get: (id) => withVisible(id, (found) => detailedTaskOf(exchange, found)),
    // No task asks for input, and answers to what was not asked are ignored.
    update: async (id) => (await withVisible(id, () => true)) ?? false,
    cancel: async (id) => (await withVisible(id, cancel)) ?? false,
  };
}
