import { execFile, spawnSync } from 'node:child_process';
import { hash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

const MIN_JAVA_VERSION = 17;
const MAVEN_TIMEOUT_MS = 600_000;
const POM = join(import.meta.dirname, 'pom.xml');
const CACHE = join(import.meta.dirname, '../../node_modules/.cache/kafka');
const CLASSPATH_FILE = join(CACHE, `classpath-${hash('sha256', readFileSync(POM)).slice(0, 16)}`);

function readCachedClasspath() {
  if (!existsSync(CLASSPATH_FILE)) return undefined;
  const classpath = readFileSync(CLASSPATH_FILE, 'utf8');
  return classpath.split(delimiter).every((jar) => existsSync(jar)) ? classpath : undefined;
}

/** Returns the reason why Kafka cannot run on this machine, or nothing if it can. */
export function findKafkaFault() {
  const java = spawnSync('java', ['-version'], { encoding: 'utf8' });
  const version = java.error ? undefined : /version "(\d+)/.exec(java.stderr)?.[1];
  if (!version) return `Kafka needs Java ${MIN_JAVA_VERSION} or later, and java is not on the PATH`;
  if (Number(version) < MIN_JAVA_VERSION) {
    return `Kafka needs Java ${MIN_JAVA_VERSION} or later, and the java on the PATH is older`;
  }
  if (!readCachedClasspath() && spawnSync('mvn', ['--version']).status !== 0) {
    return 'Kafka is downloaded with Maven, and mvn is not on the PATH';
  }
  return undefined;
}

/** Returns Kafka's classpath. Maven downloads the jars the first time, and again whenever pom.xml changes. */
export async function resolveClasspath() {
  const cached = readCachedClasspath();
  if (cached) return cached;
  mkdirSync(CACHE, { recursive: true });
  // Several test processes may get here at once, so each writes its own file and renames it.
  const temporaryFile = join(CACHE, randomUUID());
  const args = ['-B', '-q', '-f', POM, 'dependency:build-classpath', `-Dmdep.outputFile=${temporaryFile}`];
  try {
    await promisify(execFile)('mvn', args, { timeout: MAVEN_TIMEOUT_MS });
  } catch (cause) {
    const { stdout, message } = /** @type {import('node:child_process').ExecFileException} */ (cause);
    throw new Error(`Maven could not download Kafka:\n${stdout || message}`, { cause });
  }
  renameSync(temporaryFile, CLASSPATH_FILE);
  return readFileSync(CLASSPATH_FILE, 'utf8');
}
