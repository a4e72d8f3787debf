// The process in which a peer's workflow code runs.
const place = JSON.parse(process.argv[2]);
process.once('disconnect', () => process.exit());
const { application } = await import(`../contenders/${place.module}.js`);
await application(place);
process.send('ready');
