import { usageError } from "../command.ts";

export function run(): Promise<void> {
  throw usageError("The tour is not written yet.");
}
