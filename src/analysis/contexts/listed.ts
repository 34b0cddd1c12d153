// A context together with where it came from.
import { RdmamonError } from "../../base/errors.ts";
import type { PastedContext } from "../../capture/pasted-contexts.ts";
import { apparentDriver, type RawContext, readContext } from "../../protocol/contexts/read.ts";
import type { ContextKind } from "../../protocol/schema/contexts/types.ts";

export interface ListedContext {
  ifindex?: number;
  ifname?: string;
  port?: number;
  /** Netlink's number for the resource (`lqpn`, `cqn`, `mrn` or `srqn`), if the context was asked for by it. */
  id?: number;
  context: RawContext;
}

/** `driver` is what the user said. Without it the bytes decide, and then the device's name. */
export function decodePasted(kind: ContextKind, pasted: PastedContext, driver: string | undefined): ListedContext {
  const { ifindex, ifname, port, bytes, askedKind = kind } = pasted;
  const context = readContext(kind, bytes, driver ?? apparentDriver(bytes, ifname));
  if (askedKind === kind) return { ifindex, ifname, port, context };
  // hns's CQ, MR and SRQ have one size, so only this shows that the kind is wrong.
  const error = `The command line pasted before this dump asked for kind ${askedKind}. Decode it as ${askedKind}.`;
  return { ifindex, ifname, port, context: { kind, driver: context.driver, bytes, error } };
}

/** Splits one paste into its two dumps: the output of two commands, or else its two contexts. */
export function splitInTwo(pasted: readonly PastedContext[]): [PastedContext[], PastedContext[]] {
  const dumps = new Set(pasted.map(({ dump }) => dump));
  if (dumps.size === 2) {
    const isFirst = ({ dump }: PastedContext): boolean => dump === pasted[0].dump;
    return [pasted.filter(isFirst), pasted.filter((context) => !isFirst(context))];
  }
  if (pasted.length === 2) return [[pasted[0]], [pasted[1]]];
  throw new RdmamonError("invalid", `--diff compares two dumps, and this file holds ${dumps.size}. Name two files.`);
}
