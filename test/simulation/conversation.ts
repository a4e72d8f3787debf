// A model that calls tools over MCP, where no call has a key.
import { send } from './client.ts';
import { kernel } from './kernel.ts';

/** A and B are two writes to one target. `again` and `wait` name the proposal of the latest answer about A. */
const SCRIPTS = [
  'A A A',
  'A B A',
  'A B A B',
  'A B A A',
  'A again A',
  'A again again A',
  'A wait A B A',
  'A A again B again',
];
const LONGEST_SILENCE_MS = 3000;

export function converse(run, [first, second], { cancelRate }) {
  const { random } = kernel;
  const { who } = first;
  let latestId;

  function requestFor(word) {
    const intent = word === 'B' ? second : first;
    const tool = { again: 'countersign_again', wait: 'countersign_wait' }[word];
    return tool && latestId ? { route: 'mcp', who, tool, args: { id: latestId } } : intent.request;
  }

  function say([word, ...rest]) {
    if (!word) return;
    let hasGoneOn = false;
    const goOn = () => {
      if (!hasGoneOn) run.later(random.between(0, 200), () => say(rest));
      hasGoneOn = true;
    };
    const onReply = ({ id, final }) => {
      if (word !== 'B') latestId = id;
      if (final || hasGoneOn || random.chance(0.3)) goOn();
      else send(run, { route: 'mcp', who, tool: 'countersign_wait', args: { id }, onReply });
    };
    const call = send(run, { ...requestFor(word), onReply });
    // Frameworks also make several calls at once.
    run.later(random.chance(0.1) ? 0 : LONGEST_SILENCE_MS, goOn);
    if (!random.chance(cancelRate)) return;
    run.later(random.between(0, random.pick([30, 100, 1200])), () => {
      call.isCancelled = true;
      if (!call.answeredStep) send(run, { route: 'mcp', who, cancels: call });
    });
  }

  say(random.pick(SCRIPTS).split(' '));
}
