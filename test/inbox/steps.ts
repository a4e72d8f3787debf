// What a person does in several presses, for suites that are about the browser or the deployment around those presses.
import { expect, onTestFinished } from 'vitest';
import { press, sees } from './browser.ts';

/** A page for each person, who signs in by a link the first time. */
export function signingInByLink(newPage, originOf, linkOf) {
  const pages = new Map();
  return async function open(name, path) {
    if (!pages.has(name)) {
      const page = await newPage();
      await page.goto(await linkOf(name));
      await page.getByRole('button', { name: 'Continue as' }).click();
      await page.getByRole('button', { name: 'Sign out' }).waitFor();
      pages.set(name, page);
    }
    const page = pages.get(name);
    // An open page of the inbox would follow all that later cases do.
    onTestFinished(async () => void (await page.goto('about:blank')));
    await page.goto(originOf() + path);
    return page;
  };
}

export async function reject(page, reason) {
  await page.getByText('Reject…').click();
  await page.getByLabel('Reason, which the agent reads').fill(reason);
  await press(page, 'Reject proposal');
}

/** Changes one argument, checks the edit, and ends on the page of the new proposal. */
export async function edit(page, argument, value) {
  await press(page, 'Edit…');
  await page.getByLabel(argument, { exact: true }).fill(value);
  await press(page, 'Check edit');
  await press(page, 'Replace the proposal');
  await sees(page, 'What was edited');
}

/** Ends on the page of the new stop. */
export async function stopAgent(page, agent) {
  await press(page, 'Stop writes');
  await page
    .getByRole('dialog')
    .getByLabel(/^Agent/)
    .selectOption(agent);
  await expect.poll(() => page.locator('#stop-preview').innerText()).toMatch(`Agents: ${agent}\n`);
  await page.getByLabel('Why are you stopping?').fill('Refunds look odd.');
  await press(page, 'Stop now');
  await sees(page, `Writes with agent ${agent} are stopped.`);
}

export async function lift(page) {
  await page.getByText('Resume…').click();
  await press(page, 'Lift this stop');
  await sees(page, 'Writes that are approved now will run.');
}
