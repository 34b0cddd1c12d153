// Decides which messages are shown. Lists are comma-separated, and an empty one lets everything pass.
import { storeDecimal } from "../output/numbers";
import { packet, packetTime } from "./packet";
import { totals } from "./totals";

const LIST_CAPACITY: usize = 2048;
const COMMANDS = memory.data(<i32>LIST_CAPACITY),
  DEVICES = memory.data(<i32>LIST_CAPACITY);
let commandsSize: usize = 0,
  devicesSize: usize = 0;

const FOLLOWED_CAPACITY: usize = 256;
/** The indices of the devices that have had a wanted name: requests and renamed devices show only the index. */
const FOLLOWED = memory.data(<i32>FOLLOWED_CAPACITY * 4);
let followedCount: usize = 0;

let hasWindow = false;
let since: i64 = 0,
  until: i64 = 0;
let sinceIsOffset = false,
  untilIsOffset = false;

export function resetFilter(): void {
  commandsSize = devicesSize = followedCount = 0;
  hasWindow = false;
}

export function wantCommands(at: usize, size: usize): bool {
  if (size > LIST_CAPACITY) return false;
  memory.copy(COMMANDS, at, (commandsSize = size));
  return true;
}

export function wantDevices(at: usize, size: usize): bool {
  if (size > LIST_CAPACITY) return false;
  memory.copy(DEVICES, at, (devicesSize = size));
  return true;
}

export function wantWindow(from: i64, fromIsOffset: bool, to: i64, toIsOffset: bool): void {
  hasWindow = true;
  since = from;
  sinceIsOffset = fromIsOffset;
  until = to;
  untilIsOffset = toIsOffset;
}

export function isTimeWanted(): bool {
  if (!hasWindow) return true;
  if (!packet.hasTime) return false;
  const time = packetTime(),
    offset = time - totals.firstTime;
  return (sinceIsOffset ? offset : time) >= since && (untilIsOffset ? offset : time) <= until;
}

/** Looks for a word whose characters are `stride` bytes apart, so that constants and wire names share the code. */
function listHas(list: usize, size: usize, word: usize, length: usize, stride: usize, caseBit: u8): bool {
  for (let start: usize = 0, end: usize = 0; end <= size; end++) {
    if (end < size && load<u8>(list + end) != 0x2c) continue;
    let same = end - start == length;
    for (let i: usize = 0; same && i < length; i++) {
      same = (load<u8>(list + start + i) | caseBit) == (load<u8>(word + i * stride) | caseBit);
    }
    if (same) return true;
    start = end + 1;
  }
  return false;
}

function listHasNumber(list: usize, size: usize, value: u32): bool {
  const digits = memory.data(32);
  return listHas(list, size, digits, storeDecimal(digits, value) - digits, 1, 0);
}

/** Whether the command filter is off or lists this name, in either case. */
export function isCommandWanted(name: string): bool {
  return commandsSize == 0 || listHas(COMMANDS, commandsSize, changetype<usize>(name), name.length, 2, 0x20);
}

export function isCommandNumberWanted(command: u32): bool {
  return listHasNumber(COMMANDS, commandsSize, command);
}


@inline export function filtersDevices(): bool {
  return devicesSize > 0;
}

/** `index` is -1 and `nameSize` 0 where the message lacks them. */
export function isDeviceWanted(index: i64, name: usize, nameSize: usize): bool {
  if (index >= 0 && listHasNumber(DEVICES, devicesSize, <u32>index)) return true;
  for (let i: usize = 0; i < min(followedCount, FOLLOWED_CAPACITY); i++) {
    if (<i64>load<u32>(FOLLOWED + (i << 2)) == index) return true;
  }
  if (nameSize == 0 || !listHas(DEVICES, devicesSize, name, nameSize, 1, 0)) return false;
  if (index >= 0) store<u32>(FOLLOWED + ((followedCount++ % FOLLOWED_CAPACITY) << 2), <u32>index);
  return true;
}
