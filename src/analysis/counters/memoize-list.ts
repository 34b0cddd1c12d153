/** Devices of one model have the same counters, so a host has only a few different lists, and one for each netdev. */
const MAX_LISTS: number = 64;

function isSameList(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) {
    if (a[i] !== b[i]) return false;
  }
  return true;
}

/** For work that every sample repeats on the same list of names. The list must not be changed afterwards. */
export function memoizeList<Item, Value>(compute: (list: readonly Item[]) => Value): (list: readonly Item[]) => Value {
  const known: { list: readonly Item[]; value: Value }[] = [];
  return (list) => {
    const entry = known.find((each) => isSameList(each.list, list));
    if (entry) return entry.value;
    const value = compute(list);
    known.unshift({ list, value });
    known.splice(MAX_LISTS);
    return value;
  };
}
