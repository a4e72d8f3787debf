// Runs the built program's `token create` for each name, in one process, because starting it is most of the cost.
// Usage: create-tokens.js NAME,NAME... [FLAG...]. Prints one token on each line.
const [node, , names, ...flags] = process.argv;
const program = new URL('../../dist/countersign.js', import.meta.url);

for (const name of names.split(',')) {
  process.argv = [node, program.pathname, 'token', 'create', name, ...flags];
  // A module runs once for each URL.
  await import(`${program}?${encodeURIComponent(name)}`);
}
