#!/usr/bin/env node

async function runProgram(): Promise<void> {
  const { createProgram, explain } = await import('./program.ts');
  // A reader such as `head` may leave early, which is no fault of ours.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
  try {
    await createProgram().parseAsync();
  } catch (error) {
    const explanation = explain(error);
    if (explanation === undefined) throw error;
    process.stderr.write(explanation, () => process.exit(1));
  }
}

const [command, ...args] = process.argv.slice(2);
const wantsHelp = args.includes('--help') || args.includes('-h');
if (command === 'hook' && !wantsHelp) (await import('./hook/run.ts')).runHook(args);
else await runProgram();
