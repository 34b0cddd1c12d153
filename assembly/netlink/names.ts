// The tables' names are stored as ASCII with spaces between, which takes a quarter of the room of string constants.
import { startsWith } from "../bytes";
import { NAME_COUNT, NAME_LETTERS, PACKED_NAMES } from "../generated/netlink";

/** A string is its length in bytes and then its UTF-16, and starts at a multiple of four. */
const STRINGS = memory.data(<i32>(NAME_LETTERS * 2 + NAME_COUNT * 8) + 16, 8);
const ADDRESSES = memory.data(<i32>NAME_COUNT * 4, 4);

export function unpackNames(): void {
  let name: usize = 0;
  let start = STRINGS + 4;
  let cursor = start;
  for (let i = 0; i < PACKED_NAMES.length; i++) {
    const letter = unchecked(PACKED_NAMES[i]);
    if (letter != 0x20) {
      store<u16>(cursor, letter);
      cursor += 2;
      continue;
    }
    store<u32>(start - 4, cursor - start);
    store<u32>(ADDRESSES + (name++ << 2), start);
    start = cursor = (cursor + 7) & ~3;
  }
}


@inline export function tableName(index: u32): string {
  return changetype<string>(load<u32>(ADDRESSES + (index << 2)));
}

/** Whether the bytes spell this name. */
export function spells(at: usize, size: usize, name: string): bool {
  return size == <usize>name.length && startsWith(at, size, name);
}
