import { describeBusContract } from './bus.contract.ts';
import { createInProcessBus } from './in-process.ts';

describeBusContract('the in-process bus', () => createInProcessBus(() => {}));
