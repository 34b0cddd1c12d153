import { parseRemote } from "../../src/analysis/perf/peer.ts";
import type { Target } from "../../src/analysis/perf/session.ts";
import type { LocalPort } from "../../src/analysis/perf/stand-ins.ts";
import { usageError } from "../command.ts";

export function parseLocalPort(word: string): LocalPort {
  const [, device, digits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(word) ?? [];
  if (device === undefined || /:.*:|^[\d.]+$/.test(device)) {
    throw usageError(`"${word}" is no DEV/PORT such as mlx5_0/1, and no LID, GID or IP address.`);
  }
  return { device, number: digits === undefined ? undefined : Number(digits) };
}

/** `[DEV[/PORT]] [LID | GID [PORT]]` */
export function parseTarget(args: readonly string[]): Target {
  const namesDevice = args.length > 0 && parseRemote(args[0]) === undefined;
  const local = namesDevice ? parseLocalPort(args[0]) : {};
  const [address, port, extra] = args.slice(namesDevice ? 1 : 0);
  if (extra !== undefined) throw usageError(`\`perf\` does not expect "${extra}". See \`rdmamon perf --help\`.`);
  const remote = address === undefined ? undefined : parseRemote(address);
  if (address !== undefined && !remote) throw usageError(`"${address}" is no LID, GID or IP address.`);
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) <= 255)) {
    throw usageError(`"${port}" is not a port number from 0 to 255.`);
  }
  return { local, remote, remotePort: port === undefined ? undefined : Number(port) };
}
