import { toolNamer } from '@countersign/core';

/** Gives a function that names a new action after a third party's name. `all` lists the names that will be asked for. */
export function actionNamer(prefix: string, all: readonly string[]): (original: string) => string {
  const nameFor = toolNamer(all.map((original) => prefix + original));
  return (original) => nameFor(prefix + original);
}
