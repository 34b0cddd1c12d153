import { RdmamonError } from "../../base/errors.ts";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file or folder. Check the path",
  ENOTDIR: "part of the path is not a folder. Check the path",
  EACCES: "permission is denied. Check its owner and mode",
  EPERM: "permission is denied. Check its owner and mode",
  EISDIR: "it is a folder. Name a file",
  EEXIST: "it exists. Choose another name, or add --overwrite",
  ENOSPC: "the disk is full. Free some space",
  EDQUOT: "the disk quota is used up. Free some space",
  EROFS: "the file system is read-only. Choose another place",
};

export function errorCode(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

/** Turns a failure of the file system into a sentence. `action` is such as "read trace.pcap". */
export function fileError(action: string, error: unknown): RdmamonError {
  const cause = CAUSES[errorCode(error) ?? ""] ?? (error as Error).message;
  return new RdmamonError("io", `Cannot ${action}: ${cause}.`, { cause: error });
}
