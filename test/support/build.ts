/** Tests run the program that users get, so it is built first. */
export async function setup() {
  await import('../../scripts/build.js');
}
