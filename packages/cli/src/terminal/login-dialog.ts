import { createInterface } from 'node:readline';
import type { LoginDialog } from '@countersign/connectors';

const say = (...lines: readonly string[]) => process.stderr.write(`${lines.join('\n')}\n`);

/** Talks a person through logins on standard error, and reads what they paste. `purpose` follows "To authorise". */
export async function withLoginDialog<Value>(
  work: (dialogFor: (purpose: string) => LoginDialog) => Promise<Value>,
): Promise<Value> {
  let offerLatest: ((address: string) => boolean) | undefined;
  // With `output`, a terminal takes a line of any length, and leaves Ctrl-C to us.
  const input = createInterface({ input: process.stdin, output: process.stderr });
  input
    .on('SIGINT', () => process.exit(130))
    .on('line', (line) => {
      if (line.trim() !== '' && !offerLatest?.(line.trim()))
        say('That address is not from this login. Paste all of the one that the browser ended at.');
    });
  try {
    return await work((purpose) => (url, offer) => {
      offerLatest = offer;
      say(
        `To authorise ${purpose}, open this address in a browser:`,
        '',
        `  ${url}`,
        '',
        "If the browser is on another machine, it ends on a page that cannot load. Paste that page's address here.",
      );
    });
  } finally {
    input.close();
  }
}
