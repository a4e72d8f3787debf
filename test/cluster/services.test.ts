import { describe } from 'vitest';
import { EVENT_STORE_NAME } from '../eventstoredb/index.ts';
import { CHROMIUM, NEEDS_CHROMIUM } from '../inbox/browser.ts';
import { useBusiness } from '../support/business.ts';
import { withPerformedActions } from '../support/performing.ts';
import { chooseCluster } from '../support/topology.ts';
import { describeOnKafka } from './harness.ts';
import { inboxSuite } from './inbox.suite.ts';
import { editForIntake, intakeSuite } from './intake.suite.ts';
import { useNginx } from './nginx.ts';
import { performedSuite } from './performed.suite.ts';
import { plansSuite } from './plans.suite.ts';
import { proxySuite } from './proxy.suite.ts';
import { sealedSuite } from './sealed.suite.ts';
import { trustSuite } from './trust.suite.ts';

// These suites share one cluster, because starting it costs more than any of them.
describeOnKafka(`separate services on ${EVENT_STORE_NAME}`, [], () => {
  chooseCluster({ store: 'eventstoredb', counts: { proposer: 2 }, inProcess: true });
  const business = useBusiness({
    edit(document) {
      editForIntake(document);
      withPerformedActions(document);
    },
  });

  describeOnKafka('requests on the intake topic', ['kcat', 'openssl', 'python3'], () =>
    intakeSuite(business),
  );
  describeOnKafka('sealed requests', ['kcat', 'openssl', 'python3'], () => sealedSuite(business));
  describeOnKafka('plans', ['kcat', 'openssl', 'python3'], () => plansSuite(business));
  describeOnKafka('the reverse proxy of the Compose file', ['nginx', 'openssl'], () => {
    const proxy = useNginx(business);
    proxySuite(business, proxy);
    describe.skipIf(!CHROMIUM)(`the inbox ${NEEDS_CHROMIUM}`, () => inboxSuite(business, proxy));
  });
  describe('actions that the agent performs', () => performedSuite(business));
  describe('what each service trusts', () => trustSuite(business));
});
