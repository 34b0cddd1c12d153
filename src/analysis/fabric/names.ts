// Nodes' names, and infiniband-diags' node name map, which overrides them.
import { RdmamonError } from "../../base/errors.ts";
import { type FabricNode, formatGuid } from "./model.ts";

/** Names by node GUID, which is `0x` and 16 hexadecimal digits in lower case. */
export type NodeNames = ReadonlyMap<string, string>;

export const NO_NAMES: NodeNames = new Map();

/** Takes `0x2c90300001491`, `0002c90300001491` or `0002:c903:0000:1491`. Undefined for any other word. */
export function parseGuid(word: string): string | undefined {
  const isGuid = /^(0x[\da-f]{1,16}|[\da-f]{16}|[\da-f]{4}(:[\da-f]{4}){3})$/i.test(word);
  return isGuid ? formatGuid(BigInt(`0x${word.replace(/^0x|:/gi, "")}`)) : undefined;
}

/** infiniband-diags take a decimal number too. */
function guidInMap(word: string): string | undefined {
  const isDecimal = /^[1-9]\d{0,19}$/.test(word) && BigInt(word) < 2n ** 64n;
  return isDecimal ? formatGuid(BigInt(word)) : parseGuid(word);
}

/** The name in the rest of a line: in quotes, or else up to a comment. */
function nameInMap(rest: string): string {
  if (!rest.startsWith('"')) return rest.split("#")[0].trim();
  const end = rest.indexOf('"', 1);
  return end < 0 ? "" : rest.slice(1, end);
}

/**
 * Reads a node name map: lines such as `0x0002c90300001491 "leaf2"`, with comments after `#`. Of two lines for one
 * GUID the first counts. A line of another form throws an `RdmamonError`, which calls the text `fileName`.
 */
export function parseNodeNameMap(text: string, fileName: string = "The node name map"): Map<string, string> {
  const names = new Map<string, string>();
  for (const [index, untrimmed] of text.split(/\r\n?|\n/).entries()) {
    const line = untrimmed.trim();
    if (line === "" || line.startsWith("#")) continue;
    const [word] = line.split(/[\s"]/, 1);
    const guid = guidInMap(word);
    const name = nameInMap(line.slice(word.length).trim());
    if (guid === undefined || name === "") {
      throw new RdmamonError(
        "invalid",
        `${fileName}, line ${index + 1}: this is not a GUID and a name. Write it like 0x0002c90300001491 "leaf2".`,
      );
    }
    if (!names.has(guid)) names.set(guid, name);
  }
  return names;
}

/** A node that gave no description goes by its GUID. */
export function nameOf(node: FabricNode, names: NodeNames): string {
  return names.get(node.guid) ?? (node.description?.trim() || node.guid);
}
