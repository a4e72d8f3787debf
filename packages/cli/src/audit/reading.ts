import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  dependsOnPast,
  exportLog,
  findCheckpointIn,
  momentSchema,
  readJsonLines,
  replayOperation,
  replayState,
  SEAL_SIGNERS,
  simulate,
  verify,
} from '@countersign/audit';
import type { Report } from '@countersign/audit';
import { loadConfiguration } from '@countersign/config';
import { InputError, isJsonObject, operationIdOf, visibleJson, type SignedEvent } from '@countersign/core';
import { withLog, type Log } from '@countersign/host/log';
import { keyFileOf, latestCheckpoint } from '@countersign/log';
import { REAL_WORLD } from '@countersign/process';
import * as z from 'zod';
import { call } from '../remote.ts';
import { print, printAs, visible } from '../terminal/text.ts';
import { bytesOfFile, bytesOfRemoteExport, filterOf, parseFlags, withSource } from './origin.ts';
import type { AuditOptions } from './origin.ts';
import { printListing, withProgress, write, type Progress } from './output.ts';
import { describeReport, simulationWording, stateWording, timelineWording } from './wording.ts';

function failUnlessOk({ ok }: Report): void {
  if (!ok) process.exitCode = 1;
}

function findSealingKey(log: Log) {
  const signer = SEAL_SIGNERS.find((name) => existsSync(keyFileOf(join(log.folder, 'keys'), name)));
  if (signer) return log.signer(signer).key;
  process.stderr.write(
    `No ${SEAL_SIGNERS.join(', ')} key is here, so this export is unsealed. Verify it with --allow-unsealed.\n`,
  );
  return undefined;
}

async function relayExport(options: AuditOptions, progress: Progress): Promise<void> {
  let last: unknown;
  for await (const { value } of readJsonLines(bytesOfRemoteExport(filterOf(options), options.payloads))) {
    last = value;
    progress.add(1);
    await write(progress, `${visibleJson(value, 0)}\n`);
  }
  if (!isJsonObject(last) || !('seal' in last)) throw new InputError('The server broke off the export.');
}

export function exportCommand(options: AuditOptions): Promise<void> {
  return withProgress('Exporting', (progress) => {
    if (options.isRemote) return relayExport(options, progress);
    const selection = { filter: filterOf(options), payloads: options.payloads, onProgress: progress.add };
    return withLog(
      options,
      async (log) => {
        const exporter = { reader: log.reader, key: findSealingKey(log), world: REAL_WORLD };
        for await (const line of exportLog(exporter, selection))
          await write(progress, `${visibleJson(line, 0)}\n`);
      },
      'read',
    );
  });
}

export async function checkpointCommand(options: AuditOptions): Promise<void> {
  const checkpoint = options.isRemote
    ? await call<SignedEvent>('/v1/audit/checkpoint')
    : await withLog(options, ({ reader }) => latestCheckpoint(reader), 'read');
  if (!checkpoint) throw new InputError('No checkpoint has been signed yet. A running projector signs them.');
  print(visibleJson(checkpoint, 0));
}

async function readCheckpoint(file: string): Promise<SignedEvent> {
  const checkpoint = await findCheckpointIn(bytesOfFile(file));
  if (checkpoint) return checkpoint;
  throw new InputError(
    `${file} holds no checkpoint. Give what \`audit checkpoint\` printed, or a whole export.`,
  );
}

export async function verifyCommand(options: AuditOptions): Promise<void> {
  const checkpoint = options.checkpoint === undefined ? undefined : await readCheckpoint(options.checkpoint);
  const { report, origin } = await withProgress('Verifying', (progress) =>
    withSource(options, progress, async (source, origin) => ({
      origin,
      report: await verify(source, { checkpoint, allowUnsealed: options.allowUnsealed }),
    })),
  );
  printAs(options, { ...report, ...origin }, () => describeReport(report, origin).map(visible));
  failUnlessOk(report);
}

/** Passes a listing on, unless it turns out to be empty for no fault of the log. */
async function* orNotFound<Item, Summary extends { verification: Report }>(
  listing: AsyncGenerator<Item, Summary>,
  message: string,
): AsyncGenerator<Item, Summary> {
  const first = await listing.next();
  if (first.done && first.value.verification.ok) throw new InputError(message);
  if (first.done) return first.value;
  yield first.value;
  return yield* listing;
}

export async function replayCommand(options: AuditOptions): Promise<void> {
  const { proposal, allowUnsealed } = options;
  if (proposal !== undefined && !operationIdOf(proposal)) {
    throw new InputError(
      `${JSON.stringify(proposal)} is not the id of a proposal. To replay an export, pass --from.`,
    );
  }
  const { at } = parseFlags(z.object({ at: momentSchema.optional() }), { at: options.at });
  const { verification } = await withProgress('Replaying', (progress) =>
    withSource<{ verification: Report }>(options, progress, (source, origin) => {
      if (proposal === undefined) {
        return printListing(
          options,
          progress,
          replayState(source, { at, allowUnsealed }),
          stateWording(origin),
        );
      }
      const timeline = replayOperation(source, proposal, { at, allowUnsealed });
      const none = `There is no proposal ${proposal} in ${origin.read}${at === undefined ? '' : ` as of ${at}`}.`;
      return printListing(options, progress, orNotFound(timeline, none), timelineWording(origin));
    }),
  );
  failUnlessOk(verification);
}

export async function simulateCommand(candidateFile: string, options: AuditOptions): Promise<void> {
  const candidate = await loadConfiguration(candidateFile);
  const settings = { filter: filterOf(options), allowUnsealed: options.allowUnsealed };
  // Limits and `earlier` count the proposals that the filter leaves out too.
  const unfiltered = Object.fromEntries(Object.keys(settings.filter).map((key) => [key, undefined]));
  const reading = dependsOnPast(candidate) ? { ...options, ...unfiltered } : options;
  const { verification } = await withProgress('Simulating', (progress) =>
    withSource(reading, progress, (source, origin) =>
      printListing(options, progress, simulate(source, candidate, settings), simulationWording(origin)),
    ),
  );
  failUnlessOk(verification);
}
