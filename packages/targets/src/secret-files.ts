import { fileVariableOf, fillVariables, variablesIn, type Environment } from '@countersign/config';
import { LastGood, readRotatingFile, UnusableFileError } from '@countersign/connectors';
import type { Json } from '@countersign/core';

/** The environment, with what some of its files held at one moment. */
export class Reading {
  /** Equal for two readings that found the same. */
  readonly id: string;
  #values: Environment | undefined;

  constructor(
    private readonly environment: Environment,
    private readonly fromFiles: Readonly<Record<string, string>>,
    readonly faults: ReadonlyMap<string, UnusableFileError>,
    /** A file cannot be read just now, and its last value stands in. */
    readonly isRotating: boolean,
  ) {
    this.id = JSON.stringify(fromFiles);
  }

  get values(): Environment {
    return (this.#values ??= { ...this.environment, ...this.fromFiles });
  }

  /** Throws `UnusableFileError` or `MissingVariableError`. */
  fill<Value extends Json>(written: Value): Value {
    for (const name of this.faults.size > 0 ? variablesIn(written) : []) {
      const fault = this.faults.get(name);
      if (fault) throw fault;
    }
    return fillVariables(written, this.values);
  }
}

/** Reads the variables that come from files, afresh each time. */
export class SecretFiles {
  readonly #lastGood = new Map<string, LastGood<string>>();

  constructor(readonly environment: Environment) {}

  /** The variables in this part of a configuration that come from files. */
  namesIn(written: unknown): string[] {
    const { environment } = this;
    return [...new Set(variablesIn(written))].filter(
      (name) => !environment[name] && environment[fileVariableOf(name)],
    );
  }

  read(names: readonly string[]): Reading {
    const reading = this.#readOnce(names);
    if (names.length < 2) return reading;
    // A swap of the folder between two files would pair an old user with a new password.
    const again = this.#readOnce(names);
    return again.id === reading.id ? again : this.#readOnce(names);
  }

  #readOnce(names: readonly string[]): Reading {
    const values: Record<string, string> = {};
    const faults = new Map<string, UnusableFileError>();
    let isRotating = false;
    for (const name of names) {
      const lastGood = this.#lastGood.get(name) ?? new LastGood<string>();
      this.#lastGood.set(name, lastGood);
      try {
        values[name] = lastGood.read(() => readRotatingFile(this.environment[fileVariableOf(name)] ?? ''));
        isRotating ||= lastGood.isFailing;
      } catch (error) {
        if (!(error instanceof UnusableFileError)) throw error;
        faults.set(name, error);
      }
    }
    return new Reading(this.environment, values, faults, isRotating);
  }
}
