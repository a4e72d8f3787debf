import { callApi } from './api.ts';

export type Scope = Readonly<Record<string, string>>;

interface Preview {
  readonly agents: readonly string[];
  readonly actions: readonly string[];
  readonly connections: readonly string[];
  readonly includesUndos: boolean;
  readonly unmatched?: string;
  readonly writes: {
    readonly waiting: number;
    readonly approved: number;
    readonly started: number;
    readonly isComplete: boolean;
  };
  readonly stoppedBy: { readonly items: readonly { readonly id: string; readonly coversAll: boolean }[] };
}

const MAX_NAMES = 6;

function line(label: string, text = ''): HTMLElement {
  const [paragraph, strong] = [document.createElement('p'), document.createElement('strong')];
  strong.append(label);
  paragraph.append(strong, ` ${text}`);
  return paragraph;
}

function listed(names: readonly string[]): string {
  const moreCount = names.length - MAX_NAMES;
  return `${names.slice(0, MAX_NAMES).join(', ')}${moreCount > 0 ? ` and ${moreCount} more` : ''}` || 'none';
}

function describeWrites({ waiting, approved, started, isComplete }: Preview['writes']): string {
  const counts = Object.entries({ waiting, approved, 'already started': started })
    .filter(([, count]) => count > 0)
    .map(([stage, count]) => `${count.toLocaleString('en')} ${stage}`)
    .join(', ');
  if (counts === '') return isComplete ? 'none' : 'could not be counted';
  return isComplete ? counts : `at least ${counts}`;
}

function describe(scope: Scope, preview: Preview): HTMLElement[] {
  const { agents, actions, connections, includesUndos, unmatched, writes, stoppedBy } = preview;
  const open = line('Open writes:', describeWrites(writes));
  if (unmatched !== undefined) {
    const isEmpty = writes.isComplete && writes.waiting + writes.approved + writes.started === 0;
    return isEmpty
      ? [line('This covers nothing,', `because ${unmatched}`)]
      : [line('This covers no new write,', `because ${unmatched}`), open];
  }
  const earlier = stoppedBy.items.filter(({ coversAll }) => coversAll).map(({ id }) => id);
  return [
    ...(Object.keys(scope).length === 0 ? [line('This stops every write.')] : []),
    ...(earlier.length > 0 ? [line('Already stopped by:', listed(earlier))] : []),
    open,
    line('Agents:', `${listed(agents)}${includesUndos ? ', and operators’ undos' : ''}`),
    line('Actions:', listed(actions)),
    line('Connections:', listed(connections)),
  ];
}

async function ask(scope: Scope): Promise<{ lines: HTMLElement[]; isWarning: boolean }> {
  const answer = await callApi<Preview>({ path: '/v1/stops/preview', body: { scope } });
  if (answer.ok)
    return { lines: describe(scope, answer.reply), isWarning: answer.reply.unmatched !== undefined };
  const { kind, message } = answer.failure;
  const advice = kind === 'unanswered' ? 'You can stop all the same.' : message;
  return { lines: [line('What this would cover could not be worked out.', advice)], isWarning: true };
}

const PAUSE_MS = 150;

/**
 * Gives a function to call whenever the scope may have changed. At most one request is open, so previews that hang
 * cannot use up the browser's few connections and keep the stop itself waiting.
 */
export function previewIn(region: HTMLElement, scopeNow: () => Scope | undefined): () => void {
  let [changeCount, isAsking, timer] = [0, false, 0];

  async function catchUp(): Promise<void> {
    const [scope, askedAt] = [scopeNow(), changeCount];
    if (isAsking || !scope) return;
    isAsking = true;
    const { lines, isWarning } = await ask(scope);
    isAsking = false;
    if (askedAt !== changeCount) return catchUp();
    region.replaceChildren(...lines);
    region.classList.toggle('warning', isWarning);
  }

  return () => {
    changeCount++;
    region.classList.remove('warning');
    region.replaceChildren(line('', 'Working out what this would cover. You need not wait for it.'));
    clearTimeout(timer);
    timer = setTimeout(() => void catchUp(), PAUSE_MS);
  };
}
