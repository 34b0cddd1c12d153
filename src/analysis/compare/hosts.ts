import { foldHostNames } from "../../base/text/host-list.ts";

/** `all 64 hosts`, or such as `gpu[03,17]`. */
export function describeHosts(hosts: readonly string[], total: number): string {
  return hosts.length === total && total > 2 ? `all ${total} hosts` : foldHostNames(hosts);
}
