import * as abi from "../../src/protocol/schema/abi.ts";
import { constEnum } from "./assembly.ts";

export function generateAbi(): Record<string, string> {
  return {
    "assembly/generated/abi.ts": Object.entries(abi).map(([name, members]) => constEnum(name, members)).join(""),
  };
}
