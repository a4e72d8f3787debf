// A Vitest reporter that fails the run if a test was skipped. CI has every server, so a skip hides a fault.
import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** Third-party data is not in the repository. A suite that needs it has this path in its title. */
const DATA = '../shared/data';
const hasData = existsSync(join(import.meta.dirname, '..', DATA));

export default class SkipsReporter {
  onTestRunEnd(modules) {
    // The tests of a skipped suite within another stay pending.
    const skipped = modules.flatMap(({ children }) => [
      ...children.allTests('skipped'),
      ...children.allTests('pending'),
    ]);
    for (const { module, fullName } of skipped) {
      const isAllowed = !hasData && fullName.includes(DATA);
      console.log(
        `${isAllowed ? 'Skipped' : 'Must not be skipped'}: ${module.relativeModuleId} > ${fullName}`,
      );
      if (!isAllowed) process.exitCode = 1;
    }
  }
}
