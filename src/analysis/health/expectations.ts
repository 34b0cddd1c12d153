import { RdmamonError } from "../../base/errors.ts";

/** What the node should have. Nothing else can tell a port that is down by design from one that has failed. */
export interface Expectations {
  /** How many ports should be active; or which, as `mlx5_0/1`, or `mlx5_0` for all of a device's. */
  expectPorts?: number | readonly string[];
  /** In bytes a second, the least speed of the ports named, of that many ports, or else of every active one. */
  expectRate?: number;
}

export function parseExpectedPorts(words: readonly string[]): number | readonly string[] {
  const counts = words.filter((word) => /^\d+$/.test(word));
  if (words.length > 0 && counts.length === 0) return [...new Set(words)];
  if (words.length === 1) return Number(words[0]);
  throw new RdmamonError("invalid", "--expect-ports takes one number, such as 8, or names, such as mlx5_0,mlx5_1/1.");
}

/** Bytes a second, from gigabits: `400`, `400G`, `2.5 Gb/sec`, `100Gbps`. */
export function parseExpectedRate(text: string): number {
  const [, number, prefix = "g"] = /^(\d+(?:\.\d+)?)\s*(?:([mgt])(?:b(?:its?)?(?:\/s(?:ec)?|ps|e)?)?)?$/i
    .exec(text.trim()) ?? [];
  const bits = Number(number) * 1000 ** (2 + "mgt".indexOf(prefix.toLowerCase()));
  // GB/s would be bytes.
  if (bits > 0 && !/B(\/s|ps)/.test(text) && Number.isFinite(bits)) return bits / 8;
  throw new RdmamonError("invalid", `--expect-rate: "${text}" is not a speed. Write it in Gb/s, like 400 or 400G.`);
}
