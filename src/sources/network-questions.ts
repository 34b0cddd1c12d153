// The methods of `NetworkSource` as data, so that one path answers, records and replays them all.
import { RdmamonError } from "../base/errors.ts";
import { errnoName } from "./failures.ts";
import type { NetworkSource, RouteQuery } from "./network.ts";
import type { Reading } from "./source.ts";

export type NetworkTopic = "netdev" | "counters" | "routes" | "rules" | "lookup" | "neighbours";

/** `rules` names no netdev, and only `lookup` has addresses. */
export interface NetworkQuestion extends Partial<RouteQuery> {
  topic: NetworkTopic;
}

export const NETWORK_FAILURES = ["not_found", "timeout", "too_large", "kernel", "io"] as const;

/** It has no text, so that it is the same live and in a replay, and holds nothing to redact. */
export interface NetworkFailure {
  code: (typeof NETWORK_FAILURES)[number];
  errno?: number;
}

/** `value` is what the topic's method gives. */
export type NetworkOutcome = { value: unknown } | { error: NetworkFailure };

export function networkSourceOf(answer: (question: NetworkQuestion) => Promise<Reading<unknown>>): NetworkSource {
  const ask = <Value>(question: NetworkQuestion): Promise<Reading<Value>> =>
    answer(question) as Promise<Reading<Value>>;
  return {
    netdev: (netdev) => ask({ topic: "netdev", netdev }),
    counters: (netdev) => ask({ topic: "counters", netdev }),
    routes: (netdev) => ask({ topic: "routes", netdev }),
    rules: () => ask({ topic: "rules" }),
    lookUpRoute: ({ source, destination, netdev }) => ask({ topic: "lookup", netdev, source, destination }),
    unresolvedNeighbours: (netdev) => ask({ topic: "neighbours", netdev }),
  };
}

export function networkKey({ topic, netdev = "", source = "", destination = "" }: NetworkQuestion): string {
  return `${topic} ${netdev} ${source} ${destination}`;
}

/** Such as "the routes of eth0". */
export function networkSubject({ topic, netdev, destination }: NetworkQuestion): string {
  if (topic === "rules") return "the routing rules";
  if (topic === "lookup") return `the route to ${destination}`;
  return `the ${topic === "netdev" ? "state" : topic} of ${netdev}`;
}

export function networkError(question: NetworkQuestion, { code, errno }: NetworkFailure): RdmamonError {
  const cause = {
    not_found: "there is no such netdev in this network namespace",
    timeout: "the driver does not answer. Look in dmesg for a firmware fault",
    too_large: "there are too many",
    kernel: `the kernel refused (${errnoName(errno ?? 0)})`,
    io: `netlink failed${errno === undefined ? "" : ` (${errnoName(errno)})`}`,
  }[code];
  return new RdmamonError(code, `Cannot read ${networkSubject(question)}: ${cause}.`, { errno });
}
