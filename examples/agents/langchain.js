import { langChainTools } from '@countersign/client/langchain';
import { createAgent } from 'langchain';

export async function answer(run, model, prompt) {
  const agent = createAgent({ model, tools: langChainTools(run) });
  const { messages } = await agent.invoke({ messages: [{ role: 'user', content: prompt }] });
  return messages.at(-1)?.text;
}
