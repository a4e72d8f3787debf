import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AIMessage } from '@langchain/core/messages';
import { fakeModel } from '@langchain/core/testing';
import { setTracingDisabled, Usage } from '@openai/agents';
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from '@openai/agents/testing';
import { MockLanguageModelV3 } from 'ai/test';
import { afterAll } from 'vitest';
import { ROOT } from '../support/program.ts';

setTracingDisabled(true);

// The examples are run from a copy, beside packages that their own folder does not have.
const folder = mkdtempSync(join(tmpdir(), 'countersign-agents-'));
cpSync(join(ROOT, 'examples/agents'), folder, { recursive: true });
writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
symlinkSync(join(ROOT, 'test/node_modules'), join(folder, 'node_modules'));
afterAll(() => rmSync(folder, { recursive: true }));

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

// Each of these makes the framework's own scripted model. `next` gets the tool results that the model was
// shown, and gives its turn: a list of calls, or the final text.
const MODELS = {
  'ai-sdk': (next) =>
    new MockLanguageModelV3({
      async doGenerate({ prompt }) {
        const results = prompt.filter(({ role }) => role === 'tool').flatMap(({ content }) => content);
        const turn = next(results.map(({ output }) => output.value));
        const isText = typeof turn === 'string';
        const asPart = ({ id, name, args }) => ({
          ...{ type: 'tool-call', toolCallId: id, toolName: name, input: JSON.stringify(args) },
        });
        return {
          content: isText ? [{ type: 'text', text: turn }] : turn.map(asPart),
          finishReason: { unified: isText ? 'stop' : 'tool-calls' },
          usage: { inputTokens: {}, outputTokens: {} },
          warnings: [],
        };
      },
    }),
  'openai-agents': (next, turnCount) => {
    const respond = ({ request: { input } }) => {
      const results = [input].flat().filter(({ type }) => type === 'function_call_result');
      const turn = next(results.map(({ output }) => parse(output.text)));
      const output =
        typeof turn === 'string'
          ? [assistantMessage(turn)]
          : turn.map(({ id, name, args }) => functionCall(name, args, { callId: id }));
      return { output, usage: new Usage({ requests: 1 }) };
    };
    return new ScriptedModel(Array.from({ length: turnCount }, () => modelResponder(respond)));
  },
  langchain: (next, turnCount) => {
    const model = fakeModel();
    for (let count = 0; count < turnCount; count++) {
      model.respond((messages) => {
        const turn = next(messages.filter(({ type }) => type === 'tool').map(({ text }) => parse(text)));
        return new AIMessage(typeof turn === 'string' ? turn : { content: '', tool_calls: turn });
      });
    }
    return model;
  },
};

export const FRAMEWORKS = Object.keys(MODELS);

/** Runs a framework's example. A turn is a list of calls, the final text, or a function of the results so far. */
export async function converse(framework, run, turns) {
  const { answer } = await import(join(folder, `${framework}.js`));
  let [results, count] = [[], 0];
  const next = (shown) => {
    results = shown;
    const turn = turns[count++] ?? 'That is all.';
    return typeof turn === 'function' ? turn(shown) : turn;
  };
  const text = await answer(run, MODELS[framework](next, turns.length + 1), 'Help the customer.');
  return { text, results };
}
