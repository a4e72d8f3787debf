// Keeps V8's bytecode beside a script, so that a start need not compile it. Only the build writes these files.
const { existsSync, readFileSync, writeFileSync } = process.getBuiltinModule('node:fs');
const { Script } = process.getBuiltinModule('node:vm');
const { crc32 } = process.getBuiltinModule('node:zlib');

const CHECKSUM_BYTES = 4;

/** @param {string} filename */
const bytecodeFileOf = (filename) =>
  `${filename}.${process.version}-${process.platform}-${process.arch}.bytecode`;

/**
 * V8 itself notices neither damaged bytecode nor an edit that leaves the source as long as it was.
 * @param {Buffer} source
 * @param {Buffer} bytecode
 */
function checksumOf(source, bytecode) {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(bytecode, crc32(source)));
  return checksum;
}

/** @param {string} filename */
export function saveBytecode(filename) {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  const source = readFileSync(filename);
  // V8 would leave each function uncompiled until its first call.
  setFlagsFromString('--no-lazy');
  const script = new Script(source.toString(), { filename });
  // Bytecode is accepted only under the flags that it was saved with.
  setFlagsFromString('--lazy');
  const bytecode = script.createCachedData();
  writeFileSync(bytecodeFileOf(filename), Buffer.concat([bytecode, checksumOf(source, bytecode)]));
}

/**
 * @param {string} filename
 * @param {Buffer} source
 */
function findBytecode(filename, source) {
  if (!existsSync(bytecodeFileOf(filename))) return undefined;
  const saved = readFileSync(bytecodeFileOf(filename));
  const bytecode = saved.subarray(0, -CHECKSUM_BYTES);
  return checksumOf(source, bytecode).equals(saved.subarray(-CHECKSUM_BYTES)) ? bytecode : undefined;
}

/**
 * Without bytecode that fits, the source is compiled as usual.
 * @param {string} filename
 */
export function loadScript(filename) {
  const source = readFileSync(filename);
  return new Script(source.toString(), { filename, cachedData: findBytecode(filename, source) });
}
