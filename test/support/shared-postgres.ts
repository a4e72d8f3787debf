import { hasPostgres, startPostgres } from './postgres-server.ts';

/** One server for the whole run. Each log has a schema on it. */
export async function setup(project) {
  if (!hasPostgres) return undefined;
  const server = await startPostgres();
  await server.createRoles();
  project.provide('postgres', `${server.host}:${server.port}`);
  return () => server.stop();
}
