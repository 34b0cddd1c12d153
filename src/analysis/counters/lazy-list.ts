// A port has a hundred counters, and a step of a long replay needs only the few that move.

/** Makes each item when it is first asked for. */
export class LazyList<Item> {
  readonly #items: Item[];
  readonly #make: (position: number) => Item;
  #isComplete: boolean = false;

  constructor(length: number, make: (position: number) => Item) {
    this.#items = new Array(length);
    this.#make = make;
  }

  at(position: number): Item {
    return this.#items[position] ??= this.#make(position);
  }

  all(): Item[] {
    if (!this.#isComplete) {
      for (let position = 0; position < this.#items.length; position++) this.at(position);
      this.#isComplete = true;
    }
    return this.#items;
  }
}

const LIST = Symbol("counters");

type Holder = { [LIST]?: LazyList<unknown> };

const COUNTERS: PropertyDescriptor = {
  enumerable: true,
  get(this: Holder): unknown[] {
    return this[LIST]!.all();
  },
};

/** Gives `port` the member `counters`, which is made when it is first read. A copy of the port has a plain array. */
export function withCounters<Port extends object, Item>(
  port: Port,
  list: LazyList<Item>,
): Port & { readonly counters: Item[] } {
  Object.defineProperty(port, LIST, { value: list });
  return Object.defineProperty(port, "counters", COUNTERS) as Port & { readonly counters: Item[] };
}

/** The list that `withCounters` gave a port. */
export function lazyCountersOf<Item>(port: { readonly counters: Item[] }): LazyList<Item> | undefined {
  return (port as Holder)[LIST] as LazyList<Item> | undefined;
}
