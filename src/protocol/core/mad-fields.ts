// Reads and writes chosen fields of a MAD. A sweep handles 100,000 MADs a second, too many to decode whole.
import { Format } from "../schema/abi.ts";
import { type BitField, describeField } from "../schema/layout.ts";
import { MAD_SIZE } from "../schema/mad.ts";
import { Core } from "./instance.ts";

interface FieldExports {
  read_fields(count: number, size: number): number;
  write_fields(count: number, size: number): number;
}

/** An instance of its own, whose memory never grows, so that these views of it stay valid. */
interface Workspace {
  exports: FieldExports;
  input: Uint8Array;
  inputWords: Uint32Array;
  outputMad: Uint8Array;
  outputWords: Uint32Array;
  outputNumbers: BigUint64Array;
}

const WORKSPACE_SIZE = 4096;

let workspace: Workspace | undefined;

function createWorkspace(): Workspace {
  const { exports } = new Core<FieldExports>();
  exports.reset(Format.Index, 0);
  exports.write_fields(0, WORKSPACE_SIZE);
  const { buffer } = exports.memory;
  return {
    exports,
    input: new Uint8Array(buffer, exports.input_address(), WORKSPACE_SIZE),
    inputWords: new Uint32Array(buffer, exports.input_address(), WORKSPACE_SIZE / 4),
    outputMad: new Uint8Array(buffer, exports.output_address(), MAD_SIZE),
    outputWords: new Uint32Array(buffer, exports.output_address(), WORKSPACE_SIZE / 4),
    outputNumbers: new BigUint64Array(buffer, exports.output_address(), WORKSPACE_SIZE / 8),
  };
}

function descriptorsOf(fields: readonly BitField[]): Uint8Array {
  return new Uint8Array(Uint16Array.from(fields.flatMap((field) => describeField(field, "big"))).buffer);
}

/** Reads fields of up to 64 bits, whose bits count from the start of the MAD. */
export class MadReader<Name extends string> {
  readonly #names: readonly Name[];
  readonly #descriptors: Uint8Array;
  /** Copying an object of the right shape is faster than adding its members one by one. */
  readonly #blank: Record<Name, unknown>;

  constructor(fields: Readonly<Record<Name, BitField>>) {
    this.#names = Object.keys(fields) as Name[];
    this.#descriptors = descriptorsOf(Object.values(fields));
    this.#blank = Object.fromEntries(this.#names.map((name) => [name, null])) as Record<Name, unknown>;
  }

  #run(mad: Uint8Array): Workspace {
    workspace ??= createWorkspace();
    workspace.input.set(this.#descriptors);
    workspace.input.set(mad, this.#descriptors.length);
    if (workspace.exports.read_fields(this.#names.length, mad.length) < 0) {
      throw new RangeError(`${mad.length} bytes are too few for these fields of a MAD.`);
    }
    return workspace;
  }

  /** For fields of up to 32 bits. */
  numbers(mad: Uint8Array): Record<Name, number> {
    const { outputWords } = this.#run(mad);
    const names = this.#names;
    const values = { ...this.#blank };
    for (let i = 0; i < names.length; i++) values[names[i]] = outputWords[2 * i];
    return values as Record<Name, number>;
  }

  bigints(mad: Uint8Array): Record<Name, bigint> {
    const { outputWords, outputNumbers } = this.#run(mad);
    const names = this.#names;
    const values = { ...this.#blank };
    for (let i = 0; i < names.length; i++) {
      // Most counters are zero, and the constant takes no memory.
      values[names[i]] = (outputWords[2 * i] | outputWords[2 * i + 1]) === 0 ? 0n : outputNumbers[i];
    }
    return values as Record<Name, bigint>;
  }
}

/** Writes MADs that have these fields, of up to 32 bits each, and zeros elsewhere. */
export class MadWriter {
  readonly #descriptors: Uint8Array;

  constructor(fields: readonly BitField[]) {
    this.#descriptors = descriptorsOf(fields);
  }

  /** Takes a value for each field. The next read or write overwrites the result. */
  write(values: readonly number[]): Uint8Array {
    workspace ??= createWorkspace();
    const { input, inputWords, exports } = workspace;
    input.set(this.#descriptors);
    const first = this.#descriptors.length / 4;
    for (let i = 0; i < values.length; i++) {
      inputWords[first + 2 * i] = values[i];
      inputWords[first + 2 * i + 1] = 0;
    }
    if (exports.write_fields(values.length, MAD_SIZE) < 0) throw new RangeError("A value does not fit its MAD field.");
    return workspace.outputMad;
  }
}
