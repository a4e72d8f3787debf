import { aiSdkTools } from '@countersign/client/ai-sdk';
import { generateText, stepCountIs } from 'ai';

export async function answer(run, model, prompt) {
  const { text } = await generateText({ model, prompt, tools: aiSdkTools(run), stopWhen: stepCountIs(10) });
  return text;
}
