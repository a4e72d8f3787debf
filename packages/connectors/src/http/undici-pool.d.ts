// The package's index also loads fetch, WebSocket, caches and mocks, which take five times as long as the pool.
declare module 'undici/lib/dispatcher/pool.js' {
  export { Pool as default } from 'undici';
}
