import { describe } from 'vitest';
import { activationsSuite } from './activations.suite.ts';
import { CHROMIUM, NEEDS_CHROMIUM, shareBrowser } from './browser.ts';
import { codingAgentSuite } from './coding-agent.suite.ts';
import { customerSuite } from './customer.suite.ts';
import { decidingSuite } from './deciding.suite.ts';
import { editingSuite } from './editing.suite.ts';
import { endingsSuite } from './endings.suite.ts';
import { escalationSuite } from './escalation.suite.ts';
import { findingChangesSuite } from './finding-changes.suite.ts';
import { linksSuite } from './links.suite.ts';
import { listsSuite } from './lists.suite.ts';
import { oidcSuite } from './oidc.suite.ts';
import { passkeysSuite } from './passkeys.suite.ts';
import { plansSuite } from './plans.suite.ts';
import { pressesSuite } from './presses.suite.ts';
import { restartsSuite } from './restarts.suite.ts';
import { standingSuite } from './standing.suite.ts';
import { statesSuite } from './states.suite.ts';
import { stopsSuite } from './stops.suite.ts';

// These suites share one browser and its pages, which cost far less once they are warm. Choose one with `-t`.
describe.skipIf(!CHROMIUM)(`the inbox in Chromium ${NEEDS_CHROMIUM}`, () => {
  shareBrowser();

  describe('deciding', decidingSuite);
  describe('the rarer states', statesSuite);
  describe('editing', editingSuite);
  describe('escalation', escalationSuite);
  describe('presses', pressesSuite);
  describe('what a review says of a proposal is true', endingsSuite);
  describe('a change can be found', findingChangesSuite);
  describe("a coding agent's calls", codingAgentSuite);
  describe('the queue, History and the overview', listsSuite);
  describe('standing approvals', standingSuite);
  describe('plans', plansSuite);
  describe('stops', stopsSuite);
  describe('changes of configuration', activationsSuite);
  describe("a customer's page", customerSuite);
  describe('signing in by link', linksSuite);
  describe('signing in by OpenID Connect', oidcSuite);
  describe('restarts of the built program', restartsSuite);
  describe('passkeys', passkeysSuite);
});
