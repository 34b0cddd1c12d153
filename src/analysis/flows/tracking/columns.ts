// Storage for a million rows. An object for each would take several times the memory.

type Column = Uint8Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array;

/** Rows are numbered from 1, so that a column's initial zeros mean "none". */
export const NONE = 0;

const INITIAL_ROWS = 256;
/** Large steps leave little garbage, and memory that is never written costs nothing. */
const GROWTH = 16;

export const u8 = (): Uint8Array => new Uint8Array(INITIAL_ROWS);
export const u16 = (): Uint16Array => new Uint16Array(INITIAL_ROWS);
export const i32 = (): Int32Array => new Int32Array(INITIAL_ROWS);
export const u32 = (): Uint32Array => new Uint32Array(INITIAL_ROWS);
export const f32 = (): Float32Array => new Float32Array(INITIAL_ROWS);
export const f64 = (): Float64Array => new Float64Array(INITIAL_ROWS);

/** A table whose columns are typed arrays. Each part of the analysis adds the columns that it alone needs. */
export class ColumnTable {
  /** The number of the last row. */
  count = 0;
  readonly #maxRows: number;
  readonly #groups: Record<string, Column>[] = [];
  #capacity = INITIAL_ROWS;

  constructor(maxRows: number) {
    this.#maxRows = maxRows;
  }

  /** Call it before the first row is added. The members of the result are replaced when the table grows. */
  columns<Group extends Record<string, Column>>(group: Group): Readonly<Group> {
    this.#groups.push(group);
    return group;
  }

  /** Returns the number of a new row of zeros, or `NONE` if the table is full. */
  addRow(): number {
    if (this.count === this.#maxRows) return NONE;
    if (this.count + 1 === this.#capacity) this.#grow();
    return ++this.count;
  }

  #grow(): void {
    // The row numbered 0 would otherwise make a table of 2^20 rows grow once more, for its last row.
    const wanted = this.#capacity * GROWTH;
    this.#capacity = wanted * 4 > this.#maxRows ? this.#maxRows + 1 : wanted;
    for (const group of this.#groups) {
      for (const [name, column] of Object.entries(group)) {
        group[name] = new (column.constructor as new (length: number) => Column)(this.#capacity);
        group[name].set(column);
      }
    }
  }
}

const BUCKET_BITS = 20;

export function hashOf(a: number, b: number, c: number): number {
  const mixed = Math.imul(Math.imul(Math.imul(a, 0x9e3779b1) ^ b, 0x85ebca6b) ^ c, 0xc2b2ae35);
  return Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1) >>> (32 - BUCKET_BITS);
}

/** A hash index with chaining. A chain has its newest row first, and the caller compares the keys. */
export class RowIndex {
  readonly #heads = new Int32Array(1 << BUCKET_BITS);
  readonly #links: { readonly next: Int32Array };

  constructor(table: ColumnTable) {
    this.#links = table.columns({ next: i32() });
  }

  first(hash: number): number {
    return this.#heads[hash];
  }

  next(row: number): number {
    return this.#links.next[row];
  }

  add(hash: number, row: number): void {
    this.#links.next[row] = this.#heads[hash];
    this.#heads[hash] = row;
  }

  /** `previous` is the row before it in the chain, or `NONE`. The row keeps its link, so that a walk can go on. */
  unlink(hash: number, row: number, previous: number): void {
    if (previous === NONE) this.#heads[hash] = this.next(row);
    else this.#links.next[previous] = this.next(row);
  }

  remove(hash: number, row: number): void {
    for (let each = this.first(hash), previous = NONE; each !== NONE; previous = each, each = this.next(each)) {
      if (each === row) return this.unlink(hash, row, previous);
    }
  }
}
