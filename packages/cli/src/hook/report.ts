import type { ProposalView } from '@countersign/http';
import type { Report, ToolCall } from './agents/agent.ts';
import { ApiError, mayPass } from './api.ts';
import { fingerprintOf, isFields, type VersionOf } from './fields.ts';
import { MASKED, stampOf, versionAt, type FileChange } from './file-changes.ts';
import { marksOfRun } from './marks.ts';
import { isLeftWaiting, type FiledNote, type NotedFile, type Outcome } from './notes.ts';
import type { Session } from './session.ts';

const MAX_OUTPUT_CHARACTERS = 4000;

function versionLeftBy({ path, part, after, after_version }: FileChange, versionOf: VersionOf) {
  if (after === null) return null;
  if (part === MASKED) return after_version;
  return part === undefined ? versionOf(path, after) : undefined;
}

export const noteFile = (change: FileChange, versionOf: VersionOf): NotedFile => ({
  path: change.path,
  stamp: stampOf(change.path),
  expected: versionLeftBy(change, versionOf),
  isHidden: change.part?.endsWith(MASKED),
});

const isUntouched = ({ files = [] }: FiledNote) =>
  files.length > 0 && files.every(({ path, stamp }) => stampOf(path) === stamp);

const isAsReviewed = ({ path, expected }: NotedFile, versionOf: VersionOf) =>
  expected === undefined || versionAt(path, versionOf) === expected;

/** The end of the output, where a failure is explained. */
function endOf(output: unknown): string {
  const streams = isFields(output) && typeof output.stdout === 'string' && [output.stdout, output.stderr];
  const whole = streams
    ? streams.filter(Boolean).join('\n')
    : typeof output === 'string'
      ? output
      : JSON.stringify(output ?? null);
  // The round trip mends a character that the cut has split.
  const end = Buffer.from(whole.slice(-MAX_OUTPUT_CHARACTERS)).toString();
  return whole.length > MAX_OUTPUT_CHARACTERS ? `…${end}` : end;
}

/** A call that ran is `done`, whatever it answered. What was read or written stays out of the record. */
function outcomeOf(
  note: FiledNote,
  { output, failed, interrupted, abandoned, refused }: Report,
  versionOf: VersionOf,
): Outcome {
  // A tool that fails may quote the lines that it looked for.
  const mayQuoteHidden = note.files?.some(({ isHidden }) => isHidden);
  const keepsOutput = failed || refused || note.action === 'run_command' || note.action === 'use_tool';
  const result = {
    ...(keepsOutput && !mayQuoteHidden && { output: endOf(output) }),
    ...(failed && { failed }),
    ...(interrupted && { interrupted }),
    ...(isFields(output) && output.backgroundTaskId !== undefined && { background: true }),
  };
  if (abandoned) return { outcome: 'unknown', result };
  if (refused || (failed && isUntouched(note))) return { outcome: 'none', result };
  if (note.files?.every((file) => isAsReviewed(file, versionOf)) !== false)
    return { outcome: 'done', result };
  return { outcome: failed ? 'unknown' : 'done', result: { ...result, differs_from_review: true } };
}

/** Throws only if a later try might succeed. */
async function unlessRefused(asking: Promise<unknown>): Promise<void> {
  await asking.catch((error: unknown) => {
    if (!(error instanceof ApiError) || mayPass(error) || error.status === 500) throw error;
  });
}

/** The note is written first, so that the end of the turn can send it again. */
async function finish(session: Session, note: FiledNote, report: Outcome): Promise<void> {
  const ended = session.notes.write({ ...note, report }, 'ended');
  await unlessRefused(session.call(`proposals/${note.id}/finish`, { body: report }));
  session.notes.remove(ended);
}

const takeRunning = ({ notes }: Session, marks: readonly string[]) =>
  notes.take(
    notes.list().filter(({ stage }) => stage === 'started' || stage === 'overdue'),
    marks,
    'ended',
  );

/**
 * Codex says nothing of a patch that failed, and the model then tries another. If that one found a file as the first
 * had, and left exactly what was reviewed, then the file's change is no sign that the first had an effect.
 */
function clearOthersOf({ notes, versionOf }: Session, { files = [] }: FiledNote): void {
  const explained = files.filter((file) => file.expected !== undefined && isAsReviewed(file, versionOf));
  const isExplained = (file: NotedFile) =>
    explained.some(({ path, stamp }) => path === file.path && stamp === file.stamp);
  for (const other of notes.list()) {
    if (other.stage !== 'started' || !other.files?.some(isExplained)) continue;
    const restamped = other.files.map((file) =>
      isExplained(file) ? { ...file, stamp: stampOf(file.path) } : file,
    );
    notes.write({ ...other, files: restamped }, 'started');
  }
}

/** Records how a call ended, and gives what the model should be told about it. */
export async function reportEnd(
  session: Session,
  call: ToolCall,
  report: Report,
): Promise<string | undefined> {
  const note = takeRunning(session, marksOfRun(call));
  if (!note) return undefined;
  if (note.files?.length) clearOthersOf(session, note);
  await finish(session, note, outcomeOf(note, report, session.versionOf));
  return note.forModel;
}

/** A shell call that the agent turns into a patch gets no event of its own end. */
export async function reportHandedOn(session: Session, parentId: string): Promise<void> {
  const note = takeRunning(session, [fingerprintOf(parentId)]);
  const output = 'The agent turned this command into a patch, which is a proposal of its own.';
  if (note) await finish(session, note, { outcome: 'done', result: { output } });
}

export async function withdraw(session: Session, note: FiledNote): Promise<void> {
  const cancel = async () => {
    const { successor } = await session.call<ProposalView>(`proposals/${note.id}`, {});
    await session.call(`proposals/${successor?.id ?? note.id}/cancel`, { body: {} });
  };
  await unlessRefused(cancel());
  session.notes.remove(note);
}

async function settleOne(session: Session, note: FiledNote, hasSessionEnded: boolean): Promise<void> {
  if (note.report) return finish(session, note, note.report);
  if (isLeftWaiting(note)) {
    // A call that was told to wait may be repeated in the next turn. One whose hook was killed was given up.
    if (hasSessionEnded || note.stage !== 'waiting') await withdraw(session, note);
    return;
  }
  if (note.stage !== 'started' || (note.isSubagent && !hasSessionEnded)) return;
  if (isUntouched(note)) {
    const taken = session.notes.move(note, 'ended');
    const result = { output: 'The agent did not make the edit. No file was written.' };
    if (taken) await finish(session, taken, { outcome: 'none', result });
    return;
  }
  // It may have been refused at the agent's own prompt, interrupted, or left running. Only a late report can tell.
  const result = { output: 'The turn ended, and the agent had not said how this call went.' };
  await unlessRefused(session.call(`proposals/${note.id}/finish`, { body: { outcome: 'unknown', result } }));
  session.notes.move(note, 'overdue');
}

/** Closes the record of the calls of which the agent has said nothing more. */
export async function settle(session: Session, hasSessionEnded: boolean): Promise<void> {
  await Promise.all(session.notes.list().map((note) => settleOne(session, note, hasSessionEnded)));
}
