import { openAiAgentsTools } from '@countersign/client/openai-agents';
import { Agent, run as runAgent } from '@openai/agents';

export async function answer(run, model, prompt) {
  const agent = new Agent({ name: 'Support', model, tools: openAiAgentsTools(run) });
  return (await runAgent(agent, prompt)).finalOutput;
}
