// What `perf` is asked to read, and how its words are understood.
import { RdmamonError } from "../../base/errors.ts";
import { formatGid, parseGid } from "../../base/text/address.ts";
import { LAST_UNICAST_LID } from "../../protocol/schema/subnet.ts";
import { parseGuid } from "../fabric/names.ts";

export interface LocalPort {
  device?: string;
  number?: number;
}

export type Remote = { lid: number } | { gid: Uint8Array; text: string };

export interface Target {
  /** The port to send from. With neither `remote` nor `node`, it is also the one to read. */
  local: LocalPort;
  remote?: Remote;
  /** A node's name or GUID, which a sweep must look up. */
  node?: string;
  /** The remote node's ports. */
  ports?: number[];
  /** What the words mean if there is no local device of that name. */
  otherwise?: Target;
}

const MAX_PORT = 255;

function invalid(message: string): RdmamonError {
  return new RdmamonError("invalid", message);
}

/** A LID, a GID or an IP address; undefined for any other word. */
export function parseRemote(word: string): Remote | undefined {
  const [, digits] = /^(?:lid:)?(\d+|0x[\da-f]+)$/i.exec(word) ?? [];
  if (digits !== undefined) {
    if (Number(digits) >= 1 && Number(digits) <= LAST_UNICAST_LID) return { lid: Number(digits) };
    throw invalid(`A port's LID is from 1 to ${LAST_UNICAST_LID}, not ${digits}.`);
  }
  const gid = parseGid(word);
  return gid && { gid, text: formatGid(gid) };
}

export function nameOfRemote(remote: Remote): string {
  return "lid" in remote ? `lid:${remote.lid}` : remote.text;
}

/** `3`, `1-8` or `1,3,5-7`. */
export function parsePorts(word: string): number[] {
  const ports = new Set<number>();
  for (const part of word.split(",")) {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(part) ?? [];
    if (!(Number(first) <= Number(last) && Number(last) <= MAX_PORT)) {
      throw invalid(`"${word}" is not a port number from 0 to ${MAX_PORT}, or a range such as 1-8 or 1,3,5-7.`);
    }
    for (let port = Number(first); port <= Number(last); port++) ports.add(port);
  }
  return [...ports];
}

/** A mistyped address must not start a sweep for a node of that name. */
function looksLikeAddress(word: string): boolean {
  return /^[\w.%]*:[\w.%]*:[\w.%:]*$|^[\d.]+$/.test(word);
}

function localPortIn(word: string): LocalPort | undefined {
  const [, device, digits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(word) ?? [];
  if (device === undefined || looksLikeAddress(device)) return undefined;
  return { device, number: digits === undefined ? undefined : Number(digits) };
}

export function parseLocalPort(word: string): LocalPort {
  const local = localPortIn(word);
  if (local) return local;
  throw invalid(`"${word}" is no DEV/PORT such as mlx5_0/1, and no LID, GID or IP address.`);
}

/** A short hexadecimal number is a LID. */
function isGuid(word: string): boolean {
  return parseGuid(word) !== undefined && (word.length >= 16 || Number(word) > 0xffff) && !/^\d+$/.test(word);
}

/** `[REMOTE [PORTS]]` */
function remoteTarget(local: LocalPort, [word, ports, extra]: readonly string[]): Target {
  if (extra !== undefined) throw invalid(`\`perf\` does not expect "${extra}". See \`rdmamon perf --help\`.`);
  if (word === undefined) return { local };
  const remote = isGuid(word) ? undefined : parseRemote(word);
  if (!remote && !isGuid(word) && looksLikeAddress(word)) throw invalid(`"${word}" is no LID, GID or IP address.`);
  return { local, remote, node: remote ? undefined : word, ports: ports === undefined ? undefined : parsePorts(ports) };
}

/** `[DEV[/PORT]] [LID | GID | GUID | NAME [PORTS]]`. A first word that can be a device or a node gives both. */
export function parseTarget(words: readonly string[]): Target {
  const [first, second] = words;
  if (first === undefined || isGuid(first) || parseRemote(first)) return remoteTarget({}, words);
  const canBeNode = !looksLikeAddress(first) && words.length <= 2 && (second === undefined || /^[\d,-]+$/.test(second));
  const canBeDevice = localPortIn(first) !== undefined && (second === undefined || /^0*[1-9]\d*$/.test(second));
  if (canBeNode && !canBeDevice) return remoteTarget({}, words);
  const target = remoteTarget(parseLocalPort(first), words.slice(1));
  return canBeNode && Number(second ?? 0) <= MAX_PORT ? { ...target, otherwise: remoteTarget({}, words) } : target;
}
