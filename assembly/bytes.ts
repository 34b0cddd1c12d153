
@inline export function align4(length: usize): usize {
  return (length + 3) & ~3;
}


@inline export function big16(at: usize): u32 {
  return <u32>bswap<u16>(load<u16>(at));
}


@inline export function big32(at: usize): u32 {
  return bswap<u32>(load<u32>(at));
}


@inline export function big64(at: usize): u64 {
  return bswap<u64>(load<u64>(at));
}


@inline export function ordered16(at: usize, bigEndian: bool): u32 {
  return bigEndian ? big16(at) : <u32>load<u16>(at);
}


@inline export function ordered32(at: usize, bigEndian: bool): u32 {
  return bigEndian ? big32(at) : load<u32>(at);
}


@inline export function ordered64(at: usize, bigEndian: bool): u64 {
  return bigEndian ? big64(at) : load<u64>(at);
}

/** The length of a string that ends at its first NUL, or with its field. */
export function stringLength(at: usize, size: usize): usize {
  let length: usize = 0;
  while (length + 16 <= size && i8x16.all_true(v128.load(at + length))) length += 16;
  while (length < size && load<u8>(at + length) != 0) length++;
  return length;
}

export function startsWith(at: usize, size: usize, prefix: string): bool {
  if (size < <usize>prefix.length) return false;
  for (let i = 0; i < prefix.length; i++) {
    if (<i32>load<u8>(at + i) != prefix.charCodeAt(i)) return false;
  }
  return true;
}
