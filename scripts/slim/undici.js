// All that we use of undici. Its index also loads fetch, WebSocket, caches and mocks.
export { default as Pool } from 'undici/lib/dispatcher/pool.js';
