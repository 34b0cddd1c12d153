import { writeChar } from "./buffer";
import { writePaddedDecimal } from "./numbers";

/** The last second that ISO 8601 writes with four digits of year. */
export const LAST_SECOND: u64 = 253402300799;

export function writeIsoTime(seconds: u64, nanoseconds: u32, withNanoseconds: bool): void {
  // Counting from 1 March of year 0 puts each leap day at the end of its year.
  const days = <u32>(seconds / 86400) + 719468,
    secondOfDay = <u32>(seconds % 86400);
  const dayOfEra = days % 146097;
  const yearOfEra = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36524 - dayOfEra / 146096) / 365;
  const dayOfYear = dayOfEra - (365 * yearOfEra + yearOfEra / 4 - yearOfEra / 100);
  const monthFromMarch = (5 * dayOfYear + 2) / 153;
  writePaddedDecimal((days / 146097) * 400 + yearOfEra + <u32>(monthFromMarch >= 10), 4);
  writeChar("-");
  writePaddedDecimal(((monthFromMarch + 2) % 12) + 1, 2);
  writeChar("-");
  writePaddedDecimal(dayOfYear - (153 * monthFromMarch + 2) / 5 + 1, 2);
  writeChar("T");
  writePaddedDecimal(secondOfDay / 3600, 2);
  writeChar(":");
  writePaddedDecimal((secondOfDay / 60) % 60, 2);
  writeChar(":");
  writePaddedDecimal(secondOfDay % 60, 2);
  writeChar(".");
  writePaddedDecimal(nanoseconds / 1000, 6);
  if (withNanoseconds) writePaddedDecimal(nanoseconds % 1000, 3);
  writeChar("Z");
}
